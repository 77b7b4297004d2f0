"""From a program to hardware: its operations, then a pipeline or a sequenced machine."""
