// Package write turns advice into files: a trial beside a sleep, or a gate in its place.
package write

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-readiness/internal/scan/advice"
	"terraform-provider-readiness/internal/scan/module"
)

const (
	trialFile = "readiness_trial.tf"
	// A module may have only one required_providers block, unless the other is in an override file.
	overrideFile = "readiness_trial_override.tf"
	signInFile   = "readiness_provider.tf"
)

// Options choose what is written.
type Options struct {
	// Trial adds gates beside the sleeps. Without it, gates take their places.
	Trial bool
	// Excluded, if set, says which files must not be written.
	Excluded func(path string) bool
}

// Plan is what a write would do.
type Plan struct {
	Edits []Edit
	// Cautions and NextSteps are sentences for after the write.
	Cautions, NextSteps []string
}

type planner struct {
	Options
	deferrals deferrals
	links     links
	trials    map[*module.Module]map[string]*module.Node
	limits    map[*module.Module]string
	needs     map[*module.Module]*need
	signIns   map[*module.Module][]signIn
	// added holds the blocks of each new file, and splices the changes of each that exists.
	added    map[string][]string
	splices  map[*module.File][]splice
	checked  map[string]error
	cautions map[string]bool
}

// Plan marks each wait as Rewritable, or gives it an Obstacle, and works out the edits. It writes nothing.
func (o Options) Plan(waits []*advice.Wait) (Plan, error) {
	p := &planner{
		Options: o, deferrals: deferrals{}, links: links{}, limits: map[*module.Module]string{},
		needs: map[*module.Module]*need{}, signIns: map[*module.Module][]signIn{}, added: map[string][]string{},
		splices: map[*module.File][]splice{}, checked: map[string]error{}, cautions: map[string]bool{},
		trials: map[*module.Module]map[string]*module.Node{},
	}
	for _, wait := range waits {
		trial := p.trialOf(wait)
		if trial != nil {
			wait.Trial = trial.Address
		}
		if wait.Advice != advice.Replace || wait.Ignored != "" || trial != nil && o.Trial {
			continue
		}
		if err := p.take(wait, trial); err != nil {
			wait.Obstacle = strings.ToUpper(err.Error()[:1]) + err.Error()[1:] + "."
		} else {
			wait.Rewritable = true
		}
	}
	return p.finish()
}

// trialOf finds the trial that has the sleep's address as its name.
func (p *planner) trialOf(wait *advice.Wait) *module.Node {
	m := wait.Block.File.Module
	if p.trials[m] == nil {
		p.trials[m] = map[string]*module.Node{}
		for _, n := range m.Index().Resources {
			if name, _ := module.Constant(n.Attribute("name")); n.Attribute("trial_for") != nil && !n.File.IsJSON {
				p.trials[m][name] = n
			}
		}
	}
	return p.trials[m][wait.Address]
}

// take adds all of a wait's changes, or none.
func (p *planner) take(wait *advice.Wait, trial *module.Node) error {
	m := wait.Block.File.Module
	if err := p.checkSleep(wait, trial); err != nil {
		return err
	}
	signIns, err := p.signInsOf(wait)
	if err != nil && trial == nil {
		return err
	}
	var splices map[*module.File][]splice
	var newFiles []string
	if p.Trial {
		newFiles = append(newFiles, filepath.Join(m.Dir, trialFile))
	} else if splices, err = p.replacement(wait, trial); err != nil {
		return err
	}
	files, needs := slices.Collect(maps.Keys(splices)), []*need{p.needOf(m)}
	for _, s := range signIns {
		if s.settings != "" && s.root.Scanned {
			needs = append(needs, p.needOf(s.root))
		}
		if s.settings != "" && ownProvider(s.root) == nil {
			newFiles = append(newFiles, filepath.Join(s.root.Dir, signInFile))
		}
	}
	for _, n := range needs {
		files = slices.AppendSeq(files, maps.Keys(n.splices))
		if n.newFile != "" {
			newFiles = append(newFiles, n.newFile)
		}
	}
	if err := p.checkFiles(files, newFiles); err != nil {
		return err
	}

	if p.Trial {
		p.added[newFiles[0]] = append(p.added[newFiles[0]], gateText(wait, true)+"\n")
	}
	p.addSplices(splices)
	for _, n := range needs {
		p.meet(n)
	}
	for _, s := range signIns {
		if !slices.Contains(p.signIns[s.root], s) {
			p.signIns[s.root] = append(p.signIns[s.root], s)
		}
	}
	p.noteCautions(wait, trial)
	return nil
}

func (p *planner) addSplices(splices map[*module.File][]splice) {
	for file, list := range splices {
		p.splices[file] = append(p.splices[file], list...)
	}
}

func (p *planner) noteCautions(wait *advice.Wait, trial *module.Node) {
	isUnseen := func(use module.ProviderUse) bool { return use.Config == nil }
	if trial != nil {
		p.cautions["If a trial was never applied, its gate is new, and defers the data sources behind it."] = true
	} else if slices.ContainsFunc(wait.Proposal.Providers, isUnseen) {
		p.cautions[`Where no provider block is in sight, gates sign in from the environment, or from a provider `+
			`"readiness" block in the caller. A caller's data source that depends on the whole module is deferred once.`] = true
	}
}

// checkSleep holds what rules out both a trial and a gate.
func (p *planner) checkSleep(wait *advice.Wait, trial *module.Node) error {
	sleep, m := wait.Block, wait.Block.File.Module
	switch {
	case sleep.Labels[0] != "time_sleep":
		return errors.New("only a time_sleep is rewritten, and this is a provisioner")
	case sleep.File.IsJSON || sleep.File.IsOverride || len(m.Index().Declarations(wait.Address)) > 1:
		return errors.New("it is in JSON, or overridden")
	case m.Incomplete:
		return errors.New("a file of its module cannot be read")
	case sleep.Attribute("create_duration") == nil:
		return errors.New("it has no create_duration")
	case len(sleep.Body.Blocks) > 0:
		return errors.New("it has a lifecycle or a provisioner of its own")
	case trial == nil && m.Index().Node(wait.Gate+"."+sleep.Labels[1]) != nil:
		return errors.New("a gate has its name already")
	case p.forbidding(m) != "":
		return fmt.Errorf("the provider needs Terraform %s or later, and %s forbids that", oldestTerraform, p.forbidding(m))
	case p.deferrals.byNewResource(m) != "":
		return fmt.Errorf("a change in this module would defer the data sources of %s, which waits for all of it",
			p.deferrals.byNewResource(m))
	}
	return nil
}

// replacement puts the gate in the sleep's place, and in each depends_on that names it.
func (p *planner) replacement(wait *advice.Wait, trial *module.Node) (map[*module.File][]splice, error) {
	m, splices := wait.Block.File.Module, map[*module.File][]splice{}
	address, text := wait.Gate+"."+wait.Block.Labels[1], gateText(wait, false)
	if wait.WaitsOnDestroy {
		return nil, errors.New("it also waits on destroy, which the gate would not")
	}
	if trial != nil {
		address, text = trial.Address, endedText(trial.Block)
		splices[trial.File] = []splice{removing(trial.File.Source, trial.Range())}
	} else if reader := p.deferrals.byReplacing(m, wait.Address); reader != "" {
		return nil, fmt.Errorf("a new gate would defer the data sources of %s. Apply a trial first", reader)
	}
	splices[wait.Block.File] = append(splices[wait.Block.File], replacing(wait.Block.Range(), text))
	for _, use := range m.Index().Uses(wait.Address) {
		if use.Argument != "depends_on" || !use.IsPlain() || use.Attribute != "" || use.User.File.IsJSON {
			return nil, fmt.Errorf("it is used at %s:%d in a way other than a plain depends_on", use.User.File.Path, use.User.Line)
		}
		splices[use.User.File] = append(splices[use.User.File], replacing(use.Name, address))
	}
	return splices, nil
}

func (p *planner) finish() (plan Plan, err error) {
	for root, signIns := range p.signIns {
		var blocks []string
		for _, s := range signIns {
			if s.settings != "" && ownProvider(root) == nil {
				blocks = append(blocks, advice.NestedBlocks(s.service, s.settings))
			}
		}
		if len(blocks) > 0 {
			p.added[filepath.Join(root.Dir, signInFile)] = []string{
				format("provider \"readiness\" {\n" + strings.Join(blocks, "\n\n") + "\n}\n"),
			}
		}
	}
	for path, blocks := range p.added {
		plan.Edits = append(plan.Edits, Edit{Path: path, After: []byte(strings.Join(blocks, "\n"))})
	}
	for file, splices := range p.splices {
		edit := Edit{Path: file.Path, Before: file.Source, After: spliced(file.Source, splices)}
		if strings.Trim(string(edit.After), "\ufeff \t\r\n") == "" {
			edit.After = nil
		}
		plan.Edits = append(plan.Edits, edit)
	}
	slices.SortFunc(plan.Edits, func(a, b Edit) int { return strings.Compare(a.Path, b.Path) })
	for _, edit := range plan.Edits {
		if _, problems := hclsyntax.ParseConfig(edit.After, edit.Path, hcl.InitialPos); problems.HasErrors() {
			return Plan{}, fmt.Errorf("the new %s would not parse: %w", edit.Path, problems)
		}
	}
	if len(plan.Edits) == 0 {
		return plan, nil
	}
	plan.Cautions = slices.Sorted(maps.Keys(p.cautions))
	plan.NextSteps = []string{"Run terraform init, and read the plan. Keep the time provider until every state has lost its sleeps."}
	if p.Trial {
		plan.NextSteps = []string{
			"Run terraform init, and apply as usual with READINESS_TRACE_FILE set.",
			"Run readiness report on that file. Once it says that a trial can end, run readiness scan --write.",
		}
	}
	return plan, nil
}
