"""What tests, benchmarks and tools share: frames, profiles and the desktop driver."""
