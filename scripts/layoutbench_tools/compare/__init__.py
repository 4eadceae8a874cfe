"""Says what became faster or slower between two reports."""
