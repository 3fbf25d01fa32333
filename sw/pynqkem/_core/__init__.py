"""What everything else stands on: errors, the C library, the schemes, files and progress."""
