"""Which earlier cells a cell needs, judged by their names. It runs in the browser too."""

import ast
import symtable
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

# Calling one of these changes the object that it is called on.
_CHANGING = {"append", "extend", "insert", "pop", "sort", "update", "add", "fit", "set_params"}
_FUNCTIONS = (ast.FunctionDef, ast.Lambda, ast.ClassDef)


@dataclass(frozen=True)
class Names:
    """The global names in one cell."""

    read: frozenset[str]  # before the cell itself has given them a value
    assigned: frozenset[str]
    changed: frozenset[str]  # in place
    read_later: frozenset[str]  # by its functions, whenever they are called
    imported: frozenset[str]


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, _FUNCTIONS):
        for child in ast.iter_child_nodes(node):
            yield from _outside_functions(child)


def _root(node: ast.AST) -> str | None:
    """The `a` of `a.b[0]`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _changed(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
        return _root(node)
    if isinstance(node, ast.AugAssign):
        return _root(node.target)
    if isinstance(node, ast.Attribute) and node.attr in _CHANGING:
        return _root(node)
    is_generator = isinstance(node, ast.Name) and node.id == "rng"  # every draw moves it on
    return "rng" if is_generator else None


def _globals_in(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global())
    for child in scope.get_children():
        yield from _globals_in(child)


def _reads(statement: ast.AST, known: set[str]) -> set[str]:
    """The names that it may read before it assigns them."""
    if isinstance(statement, ast.For):
        read, inside = _reads(statement.iter, known), known | _assigned(statement.target)
        for step in statement.body:
            read |= _reads(step, inside)
            inside = inside | _assigned(step)
        return read
    loads = {
        n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and type(n.ctx) is ast.Load
    }
    scope = symtable.symtable(ast.unparse(statement), "cell", "exec")
    read = loads & set(_globals_in(scope))
    # Since Python 3.12 a comprehension has no scope of its own.
    for node in _outside_functions(statement):
        if isinstance(node, ast.comprehension):
            read -= _assigned(node.target) - _reads(node.iter, known)
        elif isinstance(node, ast.NamedExpr):
            read -= _assigned(node.target)
        elif isinstance(node, ast.AugAssign):
            read |= _assigned(node.target)
    return read - known


def _assigned(statement: ast.AST) -> set[str]:
    nodes = list(_outside_functions(statement))
    counters = {
        id(n) for c in nodes if isinstance(c, ast.comprehension) for n in ast.walk(c.target)
    }
    names = {
        node.id
        for node in nodes
        if isinstance(node, ast.Name) and type(node.ctx) is ast.Store and id(node) not in counters
    }
    names |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    return names | _imported(statement)


def _imported(statement: ast.AST) -> set[str]:
    aliases = [node for node in _outside_functions(statement) if isinstance(node, ast.alias)]
    return {alias.asname or alias.name.split(".")[0] for alias in aliases}


@cache
def names_in(source: str) -> Names:
    """A cell that is not Python has none. Its error shows when it is run."""
    try:
        statements = ast.parse(source).body
        scopes = symtable.symtable(source, "cell", "exec").get_children()
    except SyntaxError:
        statements, scopes = [], []
    read, assigned, changed, imported = set[str](), set[str](), set[str](), set[str]()
    for statement in statements:
        read |= _reads(statement, assigned)
        if isinstance(statement, ast.If):  # the branch not taken hands on the earlier value
            read |= _assigned(statement) - assigned
        assigned |= _assigned(statement)
        imported |= _imported(statement)
        changed |= {name for node in _outside_functions(statement) if (name := _changed(node))}
    functions = [scope for scope in scopes if not scope.get_name().endswith(("comp", "genexpr"))]
    later = {name for scope in functions for name in _globals_in(scope)}
    return Names(*map(frozenset, (read, assigned, changed & read, later, imported)))


def providers(sources: Sequence[str], place: int) -> dict[str, int]:
    """For each name that the cell at `place` needs, the last cell before it to set or change it."""
    found: dict[str, int] = {}
    wanted = set(names_in(sources[place]).read)
    while wanted:
        name = wanted.pop()
        for earlier in reversed(range(place)):
            names = names_in(sources[earlier])
            if name in names.assigned | names.changed:
                found[name] = earlier
                if name not in names.imported:  # it may be, or hold, one of that cell's functions
                    wanted |= names.read_later - found.keys()
                break
    return found


def needed(sources: Sequence[str], place: int) -> list[int]:
    """All the earlier cells that must have run, in order."""
    found, waiting = set[int](), [place]
    while waiting:
        new = set(providers(sources, waiting.pop()).values()) - found
        found |= new
        waiting += new
    return sorted(found)
