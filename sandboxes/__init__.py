"""Everything that confines: V8 in worker processes, and the JavaScript prelude that they run."""
