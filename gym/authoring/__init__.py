"""Writing an episode: a new folder, a draft in a scratch store, and cases recorded from the real town."""
