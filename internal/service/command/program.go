package command

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/wait"
)

// Program is what to run.
type Program struct {
	// Args starts with the program's name or path.
	Args []string
	Dir  string
	// Env is added to this process's variables.
	Env map[string]string
}

// A program that is itself a plugin, or starts one, would take these for its own handshake.
var handshakeVariables = []string{
	"TF_PLUGIN_MAGIC_COOKIE", "PLUGIN_PROTOCOL_VERSIONS", "PLUGIN_MIN_PORT", "PLUGIN_MAX_PORT", "PLUGIN_CLIENT_CERT",
	"PLUGIN_UNIX_SOCKET_DIR", "PLUGIN_UNIX_SOCKET_GROUP", "PLUGIN_MULTIPLEX_GRPC",
}

// Inherited is this process's variables, less those that it has for being a plugin.
func Inherited() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return slices.Contains(handshakeVariables, name) || (strings.HasPrefix(name, "TF_LOG_SDK") && value == "OFF")
	})
}

func (p Program) environment(dir string) []string {
	variables := append(Inherited(), "PWD="+dir)
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		variables = append(variables, name+"="+p.Env[name])
	}
	return variables
}

func cannotRun(state string, cause error, hint message.Text) *wait.Observation {
	seen := &wait.Observation{Verdict: wait.Failed, Permanent: true, State: state, Hint: hint}
	if cause != nil {
		seen.Detail, seen.Evidence.Text = cause.Error(), cause.Error()
	}
	return seen
}

// locate gives the absolute paths of the working folder and of the program.
func (p Program) locate() (dir, path string, problem *wait.Observation) {
	dir, err := filepath.Abs(p.Dir)
	if err == nil {
		_, err = os.Stat(dir + string(filepath.Separator) + ".") // The dot makes a file an error.
	}
	if err != nil {
		return "", "", cannotRun("no working folder", err, "Check ${working_dir}.")
	}

	name, searched := p.Args[0], ""
	candidates := []string{name}
	switch {
	case filepath.Base(name) == name:
		searched, candidates = cmp.Or(p.Env["PATH"], os.Getenv("PATH")), nil
		for _, folder := range filepath.SplitList(searched) {
			if filepath.IsAbs(folder) { // As in os/exec, a name never finds a program in the current folder.
				candidates = append(candidates, filepath.Join(folder, name))
			}
		}
	case !filepath.IsAbs(name):
		candidates[0] = filepath.Join(dir, name)
	}
	var unusable error
	for _, candidate := range candidates {
		if path, err = exec.LookPath(candidate); err == nil {
			return dir, path, refuseBatchFile(path, p.Args[1:])
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && !errors.Is(err, exec.ErrNotFound) {
			unusable = cmp.Or(unusable, err)
		}
	}
	if unusable != nil {
		return "", "", cannotRun("the program cannot be run", unusable, "Check that it is a file, and may be executed (chmod +x).")
	}
	hint := message.Format("%q is in no folder of PATH, which is %s.", name, searched)
	if filepath.Base(name) != name {
		hint = message.Format("There is no %s.", candidates[0])
	}
	if strings.ContainsAny(name, " |&;") {
		hint = message.Join("No shell is used, so give each argument as its own element of ${command}.", hint)
	}
	return "", "", cannotRun("the program was not found", nil, hint)
}

// refuseBatchFile keeps text from becoming a command: Windows hands such a file's arguments to cmd.exe.
func refuseBatchFile(path string, args []string) *wait.Observation {
	extension := strings.ToLower(filepath.Ext(path))
	if runtime.GOOS != "windows" || (extension != ".bat" && extension != ".cmd") ||
		!strings.ContainsAny(strings.Join(args, ""), "\"%!^&|<>\r\n") {
		return nil
	}
	return cannotRun("the program is a batch file", nil,
		`Its arguments pass through cmd.exe, so they may not hold any of " % ! ^ & | < > or a line break.`)
}

// notStarted keeps waiting if only the machine is busy.
func notStarted(err error) *wait.Observation {
	seen := cannotRun("the program cannot be run", err,
		"If it is a script, check that it starts with #!, that this names a program that exists, and that its lines do not end in CRLF.")
	for _, busy := range []error{syscall.EAGAIN, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.ETXTBSY} {
		if errors.Is(err, busy) {
			return &wait.Observation{State: "the program cannot be started yet", Detail: err.Error(), Throttled: true,
				Hint: "The machine is short of processes, files or memory, or the program is being written. Lower -parallelism."}
		}
	}
	return seen
}
