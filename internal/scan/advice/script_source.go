package advice

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/module"
	"terraform-provider-readiness/internal/usertext"
)

// These bound what one provisioner can cost.
const (
	maxScriptBytes = 128 << 10
	maxScriptFiles = 8
	maxLocals      = 32
)

// localExec is one provisioner, and the scripts that it runs.
type localExec struct {
	*module.Block
	// values are the expressions that Terraform puts into the text, which holds a marker for each.
	values []insertion
	// parts are the command, and then the files that it runs.
	parts         []scriptPart
	files, locals int
	// readFile says that some of the text is from a file.
	readFile bool
}

type scriptPart struct {
	text string
	// arguments are the words after a file's name.
	arguments []string
}

// insertion has no expression if it is one of a template that cannot be traced to the module.
type insertion struct {
	source     string
	expression hclsyntax.Expression
}

// marker is in characters of private use, which mean nothing to a shell.
var marker = regexp.MustCompile("\uE000(\\d+)\uE001")

var plainText = strings.NewReplacer("\r\n", "\n", "\uE000", "", "\uE001", "")

var (
	// runsFile matches a command up to the name of its script.
	runsFile = regexp.MustCompile(`(?i)^((sudo|exec|env|source|\.|call|cmd(\.exe)?\s+/c|` +
		`(\S*/)?(bash|sh|zsh|dash|pwsh|powershell|python[\d.]*)(\.exe)?|-ExecutionPolicy\s+\w+|-\w+)\s+)*`)
	scriptName = regexp.MustCompile(`(?i)\.(sh|bash|ps1|py|bat|cmd)$|/[\w-]+$`)
)

func readLocalExec(provisioner *module.Block) *localExec {
	x := &localExec{Block: provisioner}
	x.parts = []scriptPart{{}}
	command := x.render(provisioner, provisioner.Attribute("command"))
	if list, isList := provisioner.Attribute("interpreter").(*hclsyntax.TupleConsExpr); isList {
		for _, word := range list.Exprs {
			x.readScript(x.render(provisioner, word), []string{`"` + command + `"`})
		}
	}
	var rest []string
	for _, statement := range statementsIn(command) {
		if !x.readScriptsOf(statement) {
			rest = append(rest, statement)
		}
	}
	x.parts[0].text = strings.Join(rest, "\n")
	return x
}

// readScriptsOf says whether the statement does nothing but run scripts that were read.
func (x *localExec) readScriptsOf(statement string) bool {
	commands, read := commandsIn(statement), 0
	for _, words := range commands {
		words = wordsIn(runsFile.ReplaceAllString(strings.Join(words, " "), ""))
		if len(words) > 0 && x.readScript(unquote(words[0]), words[1:]) || len(words) > 0 && words[0] == "chmod" {
			read++
		}
	}
	return read > 0 && read == len(commands) && keyword.FindString(statement) == ""
}

func (x *localExec) readScript(name string, arguments []string) bool {
	name = x.path(name)
	if !scriptName.MatchString(name) {
		return false
	}
	dir := x.path(x.render(x.Block, x.Attribute("working_dir")))
	text, found := x.read(dir, name)
	if found {
		x.parts = append(x.parts, scriptPart{text, arguments})
	}
	return found
}

// fromModule starts a path that begins in the module's own folder.
const fromModule = "\uE002"

// path works out the values in a file's name.
func (x *localExec) path(text string) string {
	return strings.ReplaceAll(x.expand(text, func(value insertion) string {
		switch strings.TrimSuffix(strings.TrimPrefix(value.source, "abspath("), ")") {
		case "path.module":
			return fromModule
		case "path.root", "path.cwd":
			return "."
		}
		return x.valueOf(value)
	}), `\`, "/")
}

// read takes only a small regular file, by a relative name: an absolute one is of the machine that applies.
func (x *localExec) read(dir, name string) (text string, found bool) {
	if strings.HasPrefix(name, "/") || x.files >= maxScriptFiles {
		return "", false
	}
	if name = strings.TrimPrefix(name, "./"); dir != "" && !strings.HasPrefix(name, fromModule) {
		name = dir + "/" + name
	}
	m := x.File.Module
	name, isOwn := strings.CutPrefix(name, fromModule)
	if !isOwn && strings.HasPrefix(name, "/") {
		return "", false
	}
	// Terraform runs in the root module.
	for steps := 0; !isOwn && len(m.Calls) > 0 && steps < maxLocals; steps++ {
		m = m.Calls[0].File.Module
	}
	path := filepath.Join(m.Dir, filepath.FromSlash(name))
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxScriptBytes {
		return "", false
	}
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, maxScriptBytes))
	x.files++
	if text = usertext.Decode(content); err != nil || strings.Contains(text, "\x00") {
		return "", false
	}
	x.readFile = true
	return plainText.Replace(text), true
}

// render is the text of a string, with a marker for each value that is put into it.
func (x *localExec) render(in *module.Block, expression hclsyntax.Expression) string {
	switch e := expression.(type) {
	case nil:
		return ""
	case *hclsyntax.LiteralValueExpr:
		if text, isText := module.Constant(e); isText {
			return plainText.Replace(text)
		}
	case *hclsyntax.TemplateWrapExpr:
		return x.render(in, e.Wrapped)
	case *hclsyntax.TemplateExpr:
		var text strings.Builder
		for _, part := range e.Parts {
			if _, isReference := part.(*hclsyntax.ScopeTraversalExpr); isReference && !x.namesText(in, part) {
				text.WriteString(x.mark(in.Text(part), part))
			} else {
				text.WriteString(x.render(in, part))
			}
		}
		return text.String()
	case *hclsyntax.ScopeTraversalExpr:
		if local := x.File.Module.Index().Node(in.Text(e)); local != nil && local.Value != nil && x.locals < maxLocals {
			x.locals++
			return x.render(local.Block, local.Value)
		}
	case *hclsyntax.FunctionCallExpr:
		if text, found := x.renderCall(in, e); found {
			return text
		}
	}
	return x.mark(in.Text(expression), expression)
}

// namesText says that a reference is to a local that holds a path or a script, and not one value.
func (x *localExec) namesText(in *module.Block, reference hclsyntax.Expression) bool {
	local := x.File.Module.Index().Node(in.Text(reference))
	return local != nil && local.Value != nil && holdsText.MatchString(local.Text(local.Value))
}

var (
	holdsText = regexp.MustCompile(`path\.(module|root)|^<<|file\(`)
	// templateValue leaves directives as they are, since either branch may hold the wait.
	templateValue = regexp.MustCompile(`\$?\$\{~?\s*([^}]*?)\s*~?\}`)
)

func (x *localExec) renderCall(in *module.Block, call *hclsyntax.FunctionCallExpr) (text string, found bool) {
	if len(call.Args) == 0 {
		return "", false
	}
	if slices.Contains([]string{"abspath", "trimspace", "chomp"}, call.Name) && in.Text(call.Args[0]) != "path.module" {
		return x.render(in, call.Args[0]), true
	}
	if call.Name != "file" && call.Name != "templatefile" {
		return "", false
	}
	if text, found = x.read("", x.path(x.render(in, call.Args[0]))); !found || len(call.Args) == 1 {
		return text, found
	}
	given := map[string]hclsyntax.Expression{}
	if object, isObject := call.Args[1].(*hclsyntax.ObjectConsExpr); isObject {
		for _, item := range object.Items {
			key, _ := module.Constant(item.KeyExpr)
			given[key] = item.ValueExpr
		}
	}
	return templateValue.ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, "$$") {
			return found[1:]
		}
		name := templateValue.FindStringSubmatch(found)[1]
		if value := given[name]; value != nil {
			return x.mark(in.Text(value), value)
		}
		return x.mark(name, nil)
	}), true
}

func (x *localExec) mark(source string, expression hclsyntax.Expression) string {
	x.values = append(x.values, insertion{source, expression})
	return "\uE000" + strconv.Itoa(len(x.values)-1) + "\uE001"
}

func (x *localExec) expand(text string, value func(insertion) string) string {
	return marker.ReplaceAllStringFunc(text, func(found string) string {
		at, _ := strconv.Atoi(marker.FindStringSubmatch(found)[1]) // Only mark writes one.
		return value(x.values[at])
	})
}

// valueOf is the value if the code shows it, and otherwise the source.
func (x *localExec) valueOf(value insertion) string {
	text, known := x.File.Module.Evaluate(value.expression)
	if !known {
		text = "${" + value.source + "}"
	}
	return text[:min(len(text), 512)] // A template can repeat a long value many times.
}

// text is all that the provisioner runs.
func (x *localExec) text() string {
	var texts []string
	for _, part := range x.parts {
		texts = append(texts, x.expand(part.text, x.valueOf))
	}
	return strings.Join(texts, "\n")
}
