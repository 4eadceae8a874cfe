#!/usr/bin/env python3
"""Turns reports into pictures and a page."""

from launch import launch

launch("plot")
