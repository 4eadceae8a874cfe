#!/usr/bin/env python3
"""Prints the row lengths of a data file."""

from layoutbench_tools.lengths.main import main

raise SystemExit(main())
