"""The `dtcnn` command, and only that: parse, call the library, print."""
