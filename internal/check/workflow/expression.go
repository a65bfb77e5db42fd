package workflow

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A scope has the contexts that an expression may name, such as matrix and env.
type scope struct{ value }

const maxText = 64 << 10

var embedded = regexp.MustCompile(`(?s)\$\{\{((?:'[^']*'|[^'])*?)\}\}`)

// expand replaces the expressions in a text. One that is the whole text may give a list or an object.
func (s scope) expand(template string) value {
	if match := embedded.FindStringSubmatch(template); match != nil && match[0] == strings.TrimSpace(template) {
		return s.evaluate(match[1])
	}
	result, size := text(""), 0
	result.text = embedded.ReplaceAllStringFunc(template, func(expression string) string {
		part := s.evaluate(expression[3 : len(expression)-2])
		if size += len(part.text); !part.known() || part.kind >= list || size > maxText {
			result.kind = max(result.kind, part.kind, unknown)
			return ""
		}
		return part.text
	})
	if !result.known() {
		result.text = ""
	}
	return result
}

// expandAll does so at any depth.
func (s scope) expandAll(v value) value {
	if v.kind == scalar {
		return s.expand(v.text)
	}
	v.items = slices.Clone(v.items)
	for i, item := range v.items {
		v.items[i] = s.expandAll(item)
	}
	return v
}

// condition reads an "if", whose braces are optional.
func (s scope) condition(expression string) value {
	switch {
	case strings.TrimSpace(expression) == "":
		return truth(true)
	case embedded.MatchString(expression):
		return s.expand(expression)
	}
	return s.evaluate(expression)
}

var notGo = regexp.MustCompile(`'(?:[^']|'')*'|\b[A-Za-z_][\w-]*|\.\*|\s+`)

// evaluate borrows Go's parser: the grammars differ only in how strings and names are spelt.
func (s scope) evaluate(expression string) value {
	tree, err := parser.ParseExpr(notGo.ReplaceAllStringFunc(expression, func(word string) string {
		switch {
		case word[0] == '\'':
			return strconv.Quote(strings.ReplaceAll(word[1:len(word)-1], "''", "'"))
		case word == ".*":
			return `["*"]`
		case strings.TrimSpace(word) == "":
			return " "
		}
		return "_" + strings.ReplaceAll(word, "-", hyphen)
	}))
	if err != nil {
		return value{kind: unknown}
	}
	return s.valueOf(tree)
}

const hyphen = "ー" // which Go takes for a letter

func nameOf(name *ast.Ident) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name.Name, "_"), hyphen, "-"))
}

func (s scope) valueOf(node ast.Expr) value {
	switch node := node.(type) {
	case *ast.ParenExpr:
		return s.valueOf(node.X)
	case *ast.BasicLit:
		if quoted, err := strconv.Unquote(node.Value); err == nil {
			return text(quoted)
		}
		return value{kind: literal, text: node.Value}
	case *ast.Ident:
		return s.get(nameOf(node))
	case *ast.SelectorExpr:
		return s.valueOf(node.X).get(nameOf(node.Sel))
	case *ast.IndexExpr:
		return element(s.valueOf(node.X), s.valueOf(node.Index))
	case *ast.UnaryExpr:
		operand := s.valueOf(node.X)
		if node.Op == token.NOT && operand.known() {
			return truth(!operand.isTrue())
		}
		return value{kind: max(operand.kind, unknown)}
	case *ast.BinaryExpr:
		return combine(s.valueOf(node.X), node.Op, s.valueOf(node.Y))
	case *ast.CallExpr:
		var arguments []value
		for _, argument := range node.Args {
			arguments = append(arguments, s.valueOf(argument))
		}
		if name, ok := node.Fun.(*ast.Ident); ok {
			return call(nameOf(name), arguments)
		}
	}
	return value{kind: unknown}
}

func element(of, index value) value {
	switch n, err := strconv.Atoi(index.text); {
	case !index.known():
		return value{kind: max(of.kind, index.kind)}
	case index.text == "*" && len(of.items) > 0:
		return value{kind: max(of.kind, unknown)}
	case of.kind == list && err == nil && 0 <= n && n < len(of.items):
		return of.items[n]
	}
	return of.get(index.text)
}

func combine(left value, operator token.Token, right value) value {
	switch either, both := operator == token.LOR, operator == token.LAND; {
	case left.known() && (either && left.isTrue() || both && !left.isTrue()):
		return left
	case left.known() && (either || both), both && right.kind == literal && !right.isTrue(),
		either && right.kind == literal && right.isTrue():
		return right
	case !left.known() || !right.known():
		return value{kind: max(left.kind, right.kind)}
	}
	order := cmp.Compare(strings.ToLower(left.text), strings.ToLower(right.text))
	if a, b := left.number(), right.number(); left.kind != scalar || right.kind != scalar {
		if a == nil || b == nil {
			return truth(operator == token.NEQ)
		}
		order = cmp.Compare(*a, *b)
	}
	holds, isComparison := map[token.Token]bool{
		token.EQL: order == 0, token.NEQ: order != 0, token.LSS: order < 0, token.LEQ: order <= 0,
		token.GTR: order > 0, token.GEQ: order >= 0,
	}[operator]
	if !isComparison {
		return value{kind: unknown}
	}
	return truth(holds)
}

// number is what values of different types are compared as. It is nil for one that is no number.
func (v value) number() *float64 {
	digits := cmp.Or(v.text, "0")
	if v.kind == literal {
		digits = strings.NewReplacer("true", "1", "false", "0").Replace(strings.ToLower(digits))
	}
	if n, err := strconv.ParseFloat(digits, 64); err == nil && v.kind < list {
		return &n
	}
	return nil
}

var placeholder = regexp.MustCompile(`\{\d+\}`)

func call(name string, arguments []value) value {
	if i := slices.IndexFunc(arguments, func(v value) bool { return !v.known() }); i >= 0 {
		return value{kind: arguments[i].kind}
	}
	arguments = append(arguments, value{}, value{})
	first, subject, part := arguments[0], strings.ToLower(arguments[0].text), strings.ToLower(arguments[1].text)
	switch name {
	case "success", "always":
		return truth(true)
	case "failure", "cancelled":
		return truth(false)
	case "startswith":
		return truth(strings.HasPrefix(subject, part))
	case "endswith":
		return truth(strings.HasSuffix(subject, part))
	case "contains":
		return truth(first.kind != list && strings.Contains(subject, part) ||
			slices.ContainsFunc(first.items, func(item value) bool { return strings.EqualFold(item.text, part) }))
	case "join":
		return text(strings.Join(first.texts(), cmp.Or(arguments[1].text, ",")))
	case "format":
		numbered := scope{value{}.with("n", value{kind: list, items: arguments[1:]})}
		return numbered.expand(placeholder.ReplaceAllStringFunc(first.text, func(n string) string {
			return "${{ n[" + n[1:len(n)-1] + "] }}"
		}))
	case "fromjson":
		var parsed value
		if !strings.Contains(first.text, "*") && yaml.Unmarshal([]byte(first.text), &parsed) == nil { // with no alias
			return parsed
		}
	}
	return value{kind: unknown}
}
