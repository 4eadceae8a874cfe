"""One module for each question that a picture answers."""
