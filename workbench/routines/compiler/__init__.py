"""From TypeScript to the JavaScript of a version."""
