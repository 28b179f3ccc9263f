"""The exceptions that stand for `kiln::error`."""


class Error(Exception):
    """Any failure that Kiln reports."""

    __module__ = "kiln"


class ArgumentError(Error, ValueError):
    """The call was refused, and did nothing."""

    __module__ = "kiln"


class OverloadError(Error, TypeError):
    """No overload takes the arguments' types, or several take them equally well."""

    __module__ = "kiln"


class OutOfMemoryError(Error, MemoryError):
    """The device cannot hold an array."""

    __module__ = "kiln"


class KernelError(Error):
    """A thread of an earlier kernel failed an assertion or a check, or threw."""

    __module__ = "kiln"


class CompileError(Error):
    """`kiln.compile` failed. The message has the compiler's."""

    __module__ = "kiln"
