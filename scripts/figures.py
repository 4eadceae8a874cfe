#!/usr/bin/env python3
"""Rewrites the tables in the docs from the reference reports."""

from launch import launch

launch("figures")
