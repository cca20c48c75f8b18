"""Towns that hand residents to each other, through a directory that knows each town by its node key."""
