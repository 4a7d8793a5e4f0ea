"""The processor that kernels are compiled for."""

from llvmlite import binding


def processor_name() -> str:
    """LLVM's name for this processor's design, such as "skylake", "znver4" or "apple-m1"."""
    return str(binding.get_host_cpu_name())
