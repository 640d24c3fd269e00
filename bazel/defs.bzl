"""Rules that compile shaders with Refract. docs/bazel.md explains them."""

_TOOLCHAIN = "@rules_refract//:toolchain_type"
_STAGES = {"vertex": "vs", "hull": "hs", "domain": "ds", "geometry": "gs", "pixel": "ps", "compute": "cs"}
_ENDINGS = {"spirv": "spv", "msl": "metal"}

RefractLibraryInfo = provider(
    doc = "What a shader needs to include the headers of a library.",
    fields = ["headers", "folders", "defines"],
)

_LIBRARY_ATTRIBUTES = {
    "hdrs": attr.label_list(allow_files = True, doc = "Files that may be included."),
    "includes": attr.string_list(doc = "Folders to search, relative to the package."),
    "defines": attr.string_list(doc = "Macros, as NAME or NAME=VALUE."),
    "deps": attr.label_list(providers = [RefractLibraryInfo]),
}

_COMPILE_ATTRIBUTES = dict(
    _LIBRARY_ATTRIBUTES,
    bindings = attr.string(doc = "As --bindings."),
    flags = attr.string_list(doc = "Any other flags of the command."),
    header = attr.bool(doc = "Write NAME.h in place of the compiled code."),
    reflect = attr.bool(doc = "Write NAME.json too."),
)

def _join(*parts):
    return "/".join([part for part in parts if part and part != "."]) or "."

def _in_package(ctx, path):
    return _join(ctx.label.workspace_root, ctx.label.package, path)

def _collect(ctx):
    deps = [dep[RefractLibraryInfo] for dep in ctx.attr.deps]
    folders = [_in_package(ctx, folder) for folder in ctx.attr.includes]
    if any([not file.is_source for file in ctx.files.hdrs]):
        folders += [_join(ctx.bin_dir.path, folder) for folder in folders]
    return RefractLibraryInfo(
        headers = depset(ctx.files.hdrs, transitive = [dep.headers for dep in deps]),
        folders = depset(folders, transitive = [dep.folders for dep in deps], order = "preorder"),
        defines = depset(ctx.attr.defines, transitive = [dep.defines for dep in deps]),
    )

def _library(ctx):
    return [_collect(ctx)]

refract_library = rule(
    doc = "Headers that shaders may include.",
    implementation = _library,
    attrs = _LIBRARY_ATTRIBUTES,
)

def _ending(target):
    return _ENDINGS.get(target, target)

def _declare(ctx, *endings):
    return ctx.actions.declare_file(".".join([ctx.label.name] + list(endings)))

def _identifier(ctx):
    return "".join([c if c.isalnum() else "_" for c in ctx.label.name.elems()])

def _compile(ctx, own_arguments, sources, outputs):
    """Runs the command so that it can include only what is declared.

    It lists the headers that it did not read, and Bazel then ignores changes to those.
    """
    library = _collect(ctx)
    declared = _declare(ctx, "inputs")
    unused = _declare(ctx, "unused")
    lines = ctx.actions.args().set_param_file_format("multiline")

    # The command reads the main file by itself, so listed it would count as unused.
    listed = [file for file in library.headers.to_list() if file != ctx.file.src]
    lines.add_all(depset(listed + [file for file in sources if file != ctx.file.src]))
    ctx.actions.write(declared, lines)

    arguments = ctx.actions.args()
    arguments.add_all(["hermetic", declared, unused] + own_arguments)
    arguments.add_all(library.folders, before_each = "-I")
    arguments.add_all(["-I", "."])
    arguments.add_all(library.defines, before_each = "-D")
    if ctx.attr.bindings:
        arguments.add("--bindings", ctx.attr.bindings)
    if ctx.attr.reflect:
        outputs = outputs + [_declare(ctx, "json")]
        arguments.add("--reflect", outputs[-1])
    arguments.add_all(ctx.attr.flags)
    ctx.actions.run(
        executable = ctx.toolchains[_TOOLCHAIN].command,
        arguments = [arguments],
        inputs = depset(ctx.files.src + sources + [declared], transitive = [library.headers]),
        outputs = outputs + [unused],
        unused_inputs_list = unused,
        mnemonic = "Refract",
        progress_message = "Compiling shader %s" % ctx.label,
    )
    return [DefaultInfo(files = depset(outputs), runfiles = ctx.runfiles(outputs))]

def _shader(ctx):
    arguments = [ctx.file.src, "--target", ctx.attr.target]
    for flag, value in (("-T", ctx.attr.profile), ("-E", ctx.attr.entry)):
        arguments += [flag, value] if value else []
    output = _declare(ctx, "h" if ctx.attr.header else _ending(ctx.attr.target))
    arguments += ["-Fh", output, "-Vn", "g_" + _identifier(ctx)] if ctx.attr.header else ["-Fo", output]
    return _compile(ctx, arguments, [], [output])

refract_shader = rule(
    doc = "One shader for one target.",
    implementation = _shader,
    attrs = dict(
        _COMPILE_ATTRIBUTES,
        src = attr.label(mandatory = True, allow_single_file = True),
        target = attr.string(mandatory = True, doc = "As --target."),
        profile = attr.string(doc = "As -T. GLSL needs none."),
        entry = attr.string(doc = "As -E."),
    ),
    toolchains = [_TOOLCHAIN],
)

def _entry_point(ctx, text):
    """Gives the file in FILE or FILE:NAME the path that it has in the action."""
    if "." not in text:
        return text
    name, colon, function = text.partition(":")
    for file in ctx.files.srcs:
        if file.path == _in_package(ctx, name) or file.path == _join(file.root.path, _in_package(ctx, name)):
            return file.path + colon + function
    fail("'%s' is not among the srcs" % name)

def _program(ctx):
    stages = [stage for stage in _STAGES if getattr(ctx.attr, stage)]
    if not stages:
        fail("a program needs `vertex` or `compute`")
    arguments = ["program"] + ctx.files.src + ["--target", ",".join(ctx.attr.targets)]
    for stage in stages:
        arguments += ["--" + stage, _entry_point(ctx, getattr(ctx.attr, stage))]
    if ctx.attr.model:
        arguments += ["--model", ctx.attr.model]
    if ctx.attr.header:
        outputs = [_declare(ctx, "h")]
        arguments += ["-Fh", outputs[0], "-Vn", _identifier(ctx)]
    else:
        outputs = [_declare(ctx, _STAGES[stage], _ending(target)) for target in ctx.attr.targets for stage in stages]
        arguments += ["-Fo", outputs[0].path.rsplit(".", 2)[0]]
    return _compile(ctx, arguments, ctx.files.srcs, outputs)

refract_program = rule(
    doc = "The stages of one pipeline, linked, for several targets.",
    implementation = _program,
    attrs = dict(
        _COMPILE_ATTRIBUTES,
        src = attr.label(allow_single_file = True, doc = "The file of the stages that name none."),
        srcs = attr.label_list(allow_files = True, doc = "The files that stages name."),
        targets = attr.string_list(mandatory = True, allow_empty = False),
        model = attr.string(doc = "As --model."),
        **{stage: attr.string(doc = "NAME, FILE or FILE:NAME.") for stage in _STAGES}
    ),
    toolchains = [_TOOLCHAIN],
)
