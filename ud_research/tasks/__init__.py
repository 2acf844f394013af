"""One folder for each method. In each, task.py needs only NumPy, and module.py holds the torch side."""
