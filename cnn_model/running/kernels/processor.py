"""What LLVM knows of the processor that the kernels will run on."""

from functools import cache

from llvmlite import binding as llvm


@cache
def name() -> str:
    return llvm.get_host_cpu_name()


@cache
def features() -> str:
    """Such as "+avx2,-avx512f"."""
    try:
        return llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every system
        return ""


def has(feature: str) -> bool:
    return f"+{feature}" in features().split(",")
