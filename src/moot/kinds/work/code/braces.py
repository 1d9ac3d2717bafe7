"""JavaScript, TypeScript, Go, Java and Rust by their syntax trees, without comments or the names of local variables."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from moot.kinds.work.code.statements import Role, Statement
from moot.kinds.work.syntax import parse, text_in
from moot.text.words import word_set

if TYPE_CHECKING:
    from tree_sitter import Node

LANGUAGES = ("javascript", "typescript", "tsx", "go", "java", "rust")

# The names below are those of the grammars' nodes.
_FUNCTIONS = word_set(
    """function_declaration generator_function_declaration function_expression generator_function arrow_function
    method_definition method_declaration constructor_declaration lambda_expression func_literal function_item
    closure_expression"""
)
_BLOCKS = word_set(
    """statement_block block for_statement for_in_statement enhanced_for_statement catch_clause if_statement
    try_with_resources_statement for_expression match_arm expression_case default_case type_case communication_case
    if_expression while_expression switch_body switch_block expression_switch_statement"""
)
_DECLARES = {
    "variable_declarator": "name", "formal_parameter": "name", "catch_formal_parameter": "name", "resource": "name",
    "enhanced_for_statement": "name", "parameter_declaration": "name", "variadic_parameter_declaration": "name",
    "var_spec": "name", "short_var_declaration": "left", "range_clause": "left", "for_in_statement": "left",
    "required_parameter": "pattern", "optional_parameter": "pattern", "let_declaration": "pattern",
    "parameter": "pattern", "for_expression": "pattern", "catch_clause": "parameter", "arrow_function": "parameter",
    "lambda_expression": "parameters", "match_arm": "pattern", "let_condition": "pattern",
}  # fmt: skip
"""By node, the field that holds the names which it declares."""
_PARAMETER_LISTS = ("formal_parameters", "closure_parameters", "inferred_parameters")
_PATTERNS = word_set(
    "expression_list array_pattern rest_pattern tuple_pattern mut_pattern reference_pattern ref_pattern"
)
_NAMED_BY_OTHERS = ("shorthand_field_initializer", "labeled_statement", "element_value_pair")
_VERBATIM = word_set(
    """string_literal raw_string_literal interpreted_string_literal char_literal character_literal rune_literal regex
    text_block"""
)
_ANNOTATED = (*_FUNCTIONS, "required_parameter", "optional_parameter", "variable_declarator")
_DEFINITIONS = word_set(
    """class_declaration abstract_class_declaration interface_declaration type_alias_declaration enum_declaration
    record_declaration type_declaration struct_item enum_item impl_item trait_item type_item macro_definition
    mod_item"""
)
_IMPORTS = ("import_statement", "import_declaration", "use_declaration")
_CALLS = (
    "call_expression",
    "new_expression",
    "method_invocation",
    "object_creation_expression",
    "jsx_self_closing_element",
    "jsx_opening_element",
)
_TRIAL = re.compile(
    r"(?:console\.|System\.out|fmt\.Print|println!|assert|expect\(|(?:test|it|describe|main)\()"
    r"|#\[(?:cfg\(test|test)"
)


def statements_in(source: str, language: str) -> list[Statement] | None:
    """None where it does not parse."""
    root = parse(source, language)
    if root.has_error:
        return None
    encoded, statements, start, attributes = source.encode(errors="replace"), [], 0, list["Node"]()
    for node in root.named_children:
        if "comment" in node.type or node.type == "package_clause":
            continue
        if node.type == "attribute_item":
            attributes.append(node)
            continue
        nodes, attributes = [*attributes, node], []
        text = encoded[start : node.end_byte].decode().removeprefix("\n")
        start = node.end_byte
        # A name that also stands where it cannot be told from a local one keeps its spelling throughout.
        first = _Writer(language, frozenset())
        first.write_all(nodes)
        writer = _Writer(language, frozenset(first.free))
        writer.write_all(nodes)
        role, binds = _role_and_names(node)
        role = "trial" if any(_TRIAL.match(text_in(each)) for each in nodes) else role
        uses, calls = frozenset(writer.free), frozenset(writer.calls)
        shorter = _without_main(node, text) if language == "java" else None
        statements.append(Statement(text, tuple(writer.tokens), role, binds, uses, calls, without_main=shorter))
    return statements


def _without_main(node: "Node", text: str) -> Statement | None:
    body = node.child_by_field_name("body") if node.type == "class_declaration" else None
    methods = [each for each in body.named_children if each.type == "method_declaration"] if body else []
    mains = [each for each in methods if text_in(each.child_by_field_name("name")) == "main"]
    if len(mains) != 1 or len(methods) == 1:
        return None
    before, _, after = text.partition(text_in(mains[0]))
    return next(iter(statements_in(before.rstrip() + after, "java") or ()), None)


def _role_and_names(node: "Node") -> tuple[Role, frozenset[str]]:
    node = node.child_by_field_name("declaration") or node
    if node.type in _IMPORTS:
        return "import", frozenset(re.findall(r"\w+", text_in(node))) - {"import", "use", "from"}
    if node.type in _FUNCTIONS or node.type in _DEFINITIONS:
        name = text_in(node.child_by_field_name("name") or node.named_children[0].child_by_field_name("name"))
        is_trial = node.type in _FUNCTIONS and re.match(r"main$|[tT]est[A-Z_]", name)
        # Methods of different types may share a name.
        is_a_method = node.child_by_field_name("receiver") or node.type == "impl_item"
        return "trial" if is_trial else "definition", frozenset([name] if name and not is_a_method else [])
    declarators = [
        each for each in (node, *node.named_children) if each.type in _DECLARES or each.type.startswith("const_")
    ]
    if declarators and not node.type.startswith("for"):
        targets = (each.child_by_field_name(_DECLARES.get(each.type, "name")) for each in declarators)
        values = [each.child_by_field_name("value") for each in declarators]
        is_a_function = any(value and value.type in (*_FUNCTIONS, "class") for value in values)
        names = frozenset(name for target in targets for name in re.findall(r"[\w$]+", text_in(target)))
        return "definition" if is_a_function else "assignment", names
    return "other", frozenset()


class _Writer:
    """Writes a tree as tokens, with each local name replaced by the order of its declaration."""

    def __init__(self, language: str, kept: frozenset[str]) -> None:
        self.tokens: list[str] = []
        self.free: set[str] = set()
        self.calls: set[str] = set()
        self._language, self._kept = language, kept
        self._scopes: list[dict[str, str]] = []
        self._declared = 0

    def write_all(self, nodes: list["Node"]) -> None:
        for node in nodes:
            self._write(node)

    def _write(self, node: "Node") -> None:
        kind = node.type
        if kind == "identifier":
            self.tokens.append(self._name(node))
        elif kind == "string" and self._language != "java":
            self.tokens.append("'" + re.sub(r"""\\(['"])|(\\.)""", r"\1\2", text_in(node)[1:-1]))
        elif kind == "jsx_text":
            self.tokens += [text] if (text := " ".join(filter(None, re.split(r"\s*\n\s*", text_in(node))))) else []
        elif kind in _VERBATIM or not node.child_count:
            self.tokens.append(text := text_in(node))
            if "identifier" in kind and kind not in ("property_identifier", "field_identifier"):
                self.free.add(text)
            elif self._language == "rust" and kind in _VERBATIM:
                self.free.update(re.findall(r"(?<=\{)\w+|\w+(?=\$)", text))  # A format string names variables.
        else:
            self._branch(node)

    def _branch(self, node: "Node") -> None:
        kind = node.type
        opens_a_scope = kind in _FUNCTIONS or (kind in _BLOCKS and bool(self._scopes)) or kind in _DEFINITIONS
        if opens_a_scope:
            self._scopes.append({})
        if kind in _CALLS:
            self.calls.add(text_in(node.named_children[0]))
        # Where a statement begins is part of the program, since a line break can end one.
        self.tokens += [kind] * kind.endswith(("_statement", "_declaration"))
        declared = list(self._declared_by(node))
        # In Go and Rust, `x := x + 1` reads the outer x.
        value = node.child_by_field_name("value") or node.child_by_field_name("right") if declared else None
        is_read_first = self._language in ("go", "rust") or kind.endswith("_statement")
        value = value if is_read_first and kind != "match_arm" else None
        if value:
            self._write(value)
        for name in declared:
            self._declare(text_in(name), reuses=kind != "let_declaration")
        for child in node.children:
            if child != value and not self._is_layout(child, node):
                is_bare_parameter = kind == "arrow_function" and child in declared
                self.tokens += ["("] * is_bare_parameter
                self._write(child)
                self.tokens += [")"] * is_bare_parameter
        if opens_a_scope:
            self._scopes.pop()

    def _declared_by(self, node: "Node") -> Iterator["Node"]:
        parent = node.parent.type if node.parent else ""
        if not self._scopes or parent in ("field_declaration", "constant_declaration"):
            return
        if node.type in ("for_in_statement", "range_clause") and not any(
            child.type in ("let", "const", "var", ":=") for child in node.children
        ):
            return
        if any(child.type in ("accessibility_modifier", "readonly") for child in node.children):
            return
        owner = node.parent.parent if node.parent and node.type == "formal_parameter" else None
        if owner and owner.type == "record_declaration":  # Its parameters are its fields.
            return
        targets = node.named_children if node.type in _PARAMETER_LISTS else []
        if node.type in _DECLARES:
            targets = node.children_by_field_name(_DECLARES[node.type])
        while targets:
            target, *targets = targets
            if target.type == "identifier" and not (self._language == "rust" and text_in(target)[0].isupper()):
                yield target
            elif target.type in _PATTERNS:
                targets = [*target.named_children, *targets]
            elif target.type in ("assignment_pattern", "match_pattern"):  # A default or a guard follows the names.
                targets = [*target.named_children[:1], *targets]
            elif target.type == "tuple_struct_pattern":
                targets = [*target.named_children[1:], *targets]

    def _declare(self, name: str, *, reuses: bool) -> None:
        if name != "_" and name not in self._kept and not (reuses and name in self._scopes[-1]):
            self._declared += 1
            self._scopes[-1][name] = f"<{self._declared}>"

    def _name(self, node: "Node") -> str:
        name, parent = text_in(node), node.parent
        assert parent is not None
        before, after = node.prev_sibling, node.next_sibling or parent.next_sibling
        is_a_method = parent.type == "method_invocation" and node == parent.child_by_field_name("name")
        if is_a_method or (before and before.type in (".", "::")):
            return name
        may_be_a_key = parent.type in ("literal_element", "token_tree") and after and after.type in (":", "=")
        local = next((scope[name] for scope in reversed(self._scopes) if name in scope), None)
        is_a_functions_name = parent.type in _FUNCTIONS and node == parent.child_by_field_name("name")
        if local is None or may_be_a_key or is_a_functions_name or parent.type in _NAMED_BY_OTHERS or name == "eval":
            self.free.add(name)
        return local or name

    def _is_layout(self, child: "Node", parent: "Node") -> bool:
        kind, after = child.type, child.next_sibling
        while after and "comment" in after.type:
            after = after.next_sibling
        if kind == ",":
            is_a_hole = child.prev_sibling is not None and child.prev_sibling.type in (",", "[")
            is_last = after is not None and after.type in (")", "]", "}")
            is_last = is_last or (parent.type == "match_arm" and after is None)
            return is_last and not is_a_hole and not parent.type.startswith(("tuple", "token_tree"))
        if kind == ";":
            is_optional = self._language not in ("rust", "java") and parent.type not in ("for_statement", "for_clause")
            return is_optional and parent.type != "empty_statement"
        if parent.type == "let_declaration" and (kind == ":" or child == parent.child_by_field_name("type")):
            # In Rust a type can decide what a value is, unless the value names that type itself.
            named = text_in(parent.child_by_field_name("type")).partition("<")[0]
            return text_in(parent.child_by_field_name("value")).startswith(f"{named}::")
        if "comment" in kind:
            return not text_in(child).startswith("//go:")
        return kind == "\n" or (kind == "type_annotation" and parent.type in _ANNOTATED and not _is_decorated(parent))


def _is_decorated(node: "Node") -> bool:
    return any(child.type in ("decorator", "accessibility_modifier") for child in node.children)
