"""Fitting the cost model by which `auto` chooses."""
