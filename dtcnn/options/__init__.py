"""Flags that several commands share. Each group reaches a command as one object."""

from dtcnn.options.common import (
    SIZE,
    Size,
    force_flag,
    group,
    json_flag,
    length_flags,
    output_flag,
    overwrite_flag,
    rng_flag,
)
from dtcnn.options.network import NetworkFlags, network_flags, template_flags
from dtcnn.options.pictures import PictureFlags, picture_flags

__all__ = [
    "SIZE",
    "NetworkFlags",
    "PictureFlags",
    "Size",
    "force_flag",
    "group",
    "json_flag",
    "length_flags",
    "network_flags",
    "output_flag",
    "overwrite_flag",
    "picture_flags",
    "rng_flag",
    "template_flags",
]
