"""The toolchain that gives the rules their `refract` command."""

def _toolchain(ctx):
    return [platform_common.ToolchainInfo(command = ctx.executable.command)]

refract_toolchain = rule(
    doc = "Names a `refract` command, for a `toolchain` of the type @rules_refract//:toolchain_type.",
    implementation = _toolchain,
    attrs = {
        "command": attr.label(
            mandatory = True,
            executable = True,
            allow_single_file = True,
            cfg = "exec",
        ),
    },
)

_LOCAL_BUILD_FILE = """\
load("@rules_refract//:toolchain.bzl", "refract_toolchain")

refract_toolchain(name = "local", command = "{command}")

toolchain(name = "toolchain", toolchain = ":local", toolchain_type = "@rules_refract//:toolchain_type")
"""

def _local_repository(ctx):
    command = ctx.path(ctx.attr.path) if ctx.attr.path else ctx.which("refract")
    if not command or not command.exists:
        fail("there is no refract command at '%s'" % (ctx.attr.path or "any place on the PATH"))

    # The actions know it by this name and by its contents, wherever a machine has it.
    ctx.symlink(command, "bin/" + command.basename)
    ctx.file("BUILD.bazel", _LOCAL_BUILD_FILE.format(command = "bin/" + command.basename))

refract_local_repository = repository_rule(
    doc = "Makes the toolchain @NAME//:toolchain of an installed command.",
    implementation = _local_repository,
    attrs = {"path": attr.string(doc = "An absolute path. By default the command is sought on the PATH.")},
    environ = ["PATH"],
    local = True,
)
