#!/usr/bin/env python3
"""Fits the tuning table of an architecture to the times of its kernels."""

from launch import launch

launch("tune")
