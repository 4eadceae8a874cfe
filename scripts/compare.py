#!/usr/bin/env python3
"""Says what became faster or slower between two reports."""

from launch import launch

launch("compare")
