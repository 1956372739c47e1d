"""Running a command's function: its groups of options, and the safety of its outputs.

A parameter annotated with a dataclass stands for all of that class's fields, which are annotated
as parameters are. So commands share options without repeating them.
"""

from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from inspect import Parameter, signature
from pathlib import Path
from typing import Any

import click

from antrules.cli.outputs import check_outputs, standardised
from antrules.cli.parameters import Argument, click_parameter, declaration


class _Command(click.Command):
    arguments: list[Argument]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.arguments:
            with formatter.section("Arguments"):
                formatter.write_dl([(each.metavar, each.help) for each in self.arguments])
        super().format_options(ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # click would exit with 1
            ctx.exit(130)


def run(command: Callable[..., None], args: list[str]) -> int:
    def call(**values: Any) -> None:
        inputs: list[Path] = []
        outputs: list[Path] = []
        values |= {name: standardised(values[name]) for name in written if values[name]}
        for name, value in values.items():
            paths = outputs if name in written else inputs
            listed = value if isinstance(value, list | tuple) else [value]
            paths += [item for item in listed if isinstance(item, Path)]
        check_outputs(outputs, inputs)
        _call(command, values)

    parameters = list(_flattened(command))
    declared = {parameter.name: declaration(parameter) for parameter in parameters}
    written = {name for name, each in declared.items() if getattr(each, "output", None)}
    parser = _Command(
        command.__name__,
        {"help_option_names": ["--help", "-h"], "max_content_width": 100},
        callback=call,
        params=[*map(click_parameter, parameters)],
        help=command.__doc__,
    )
    parser.arguments = [each for each in declared.values() if isinstance(each, Argument)]
    try:
        parser.main(args, f"antrules {command.__name__}")
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def _flattened(function: Callable[..., Any]) -> Iterator[Parameter]:
    for parameter in signature(function, eval_str=True).parameters.values():
        if is_dataclass(parameter.annotation):
            yield from _flattened(parameter.annotation)  # type: ignore[arg-type]
        else:
            yield parameter


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    arguments = {}
    for name, parameter in signature(function, eval_str=True).parameters.items():
        group, is_group = parameter.annotation, is_dataclass(parameter.annotation)
        arguments[name] = _call(group, values) if is_group else values[name]
    return function(**arguments)
