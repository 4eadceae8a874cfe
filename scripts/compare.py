#!/usr/bin/env python3
"""Says what became faster or slower between two reports."""

from layoutbench_tools.compare.main import main

raise SystemExit(main())
