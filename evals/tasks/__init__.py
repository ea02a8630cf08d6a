"""One module for each task, which defines `TASK`."""
