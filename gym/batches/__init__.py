"""Many runs that answer one question: episodes by arms by seeds."""
