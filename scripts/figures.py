#!/usr/bin/env python3
"""Rewrites the tables in the docs from the reference reports."""

from layoutbench_tools.figures.main import main

raise SystemExit(main())
