#!/usr/bin/env python3
"""Turns reports into pictures and a page."""

from layoutbench_tools.plot.main import main

raise SystemExit(main())
