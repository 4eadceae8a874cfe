#!/usr/bin/env python3
"""Prints the row lengths of a data file."""

from launch import launch

launch("lengths")
