"""Turns reports into pictures and a page."""
