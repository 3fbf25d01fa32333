"""Outlines of the command line, of a JSON document and of a C header.

The .txt files beside this one hold what these functions give for the release.
"""

import re

import click


def flags(command):
    """Each spelling of an option, and each argument by its place, with what it takes."""
    found = {}
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        if each in arguments:
            spellings = [f"#{arguments.index(each) + 1}"]
        else:
            spellings = each.opts + each.secondary_opts
        if getattr(each, "is_flag", False):
            takes = "nothing"
        else:
            takes = "many" if each.multiple or each.nargs != 1 else "one"
        found |= dict.fromkeys(spellings, f"required-{takes}" if each.required else takes)
    return found


def keys(value, path=""):
    """Pairs of a path and a type. The items of a list share the path that ends in `[]`."""
    if isinstance(value, dict) and {"value", "source", "route"} <= value.keys():
        return {(path, f"{value['source']}-figure")}
    found = {(path, type(value).__name__)} if path else set()
    if isinstance(value, dict):
        found = found.union(*(keys(each, f"{path}.{name}") for name, each in value.items()))
    if isinstance(value, list):
        found = found.union(*(keys(each, f"{path}[]") for each in value))
    return found


def declarations(header):
    """Without comments. Each enumerator stands alone, since an enum may grow."""
    code = re.sub(r"/\*.*?\*/|#ifdef __cplusplus.*?#endif", "", header, flags=re.DOTALL)
    found = re.findall(r"^#define \w+ .*|^#include .*", code, re.MULTILINE)
    code = " ".join(re.sub(r"^#.*", "", code, flags=re.MULTILINE).split())
    for statement in re.findall(r"((?:\{.*?\}|[^;{])+); ?", code):
        if enum := re.search(r"(enum.*?) ?\{(.*)\}", statement):
            found += [f"{enum[1]} {each.strip()}" for each in enum[2].split(",")]
        else:
            found.append(statement)
    return found
