"""Evidence beyond the examples: how much the cases would miss, and what fresh inputs break."""
