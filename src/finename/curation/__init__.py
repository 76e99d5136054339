"""What people do to a run: answer, rename, merge, and choose what to look at next."""
