package write

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-readiness/internal/scan/module"
)

// need is what a module lacks to require the provider.
type need struct {
	newFile string
	splices map[*module.File][]splice
}

// needOf plans an override file for a trial, and otherwise the real requirement in that file's place.
func (p *planner) needOf(m *module.Module) *need {
	if p.needs[m] != nil {
		return p.needs[m]
	}
	n := &need{splices: map[*module.File][]splice{}}
	p.needs[m] = n
	var home, override *module.Block
	for _, block := range m.Blocks {
		providers := nested(block.Body, "required_providers")
		switch {
		case block.Type != "terraform" || providers == nil:
		case filepath.Base(block.File.Path) == overrideFile:
			override = block
		case providers.Body.Attributes["readiness"] != nil:
			return n
		case !block.File.IsOverride:
			home = block
		}
	}
	if p.Trial || home != nil && home.File.IsJSON {
		if override == nil {
			n.newFile = filepath.Join(m.Dir, overrideFile)
		}
		return n
	}
	if override != nil {
		n.splices[override.File] = []splice{removing(override.File.Source, override.Range())}
	}
	if home != nil {
		n.splices[home.File] = []splice{requiring(home.File.Source, nested(home.Body, "required_providers"))}
	} else if at := slices.IndexFunc(m.Files, isVersionsFile); at >= 0 {
		n.splices[m.Files[at]] = []splice{appending(m.Files[at], format(requirementBlock))}
	} else {
		n.newFile = filepath.Join(m.Dir, "versions.tf")
	}
	return n
}

func isVersionsFile(file *module.File) bool { return filepath.Base(file.Path) == "versions.tf" }

func (p *planner) meet(n *need) {
	if n.newFile != "" {
		p.added[n.newFile] = []string{format(requirementBlock)}
	}
	p.addSplices(n.splices)
	*n = need{}
}

func (p *planner) checkFiles(files []*module.File, newFiles []string) error {
	slices.SortFunc(files, func(a, b *module.File) int { return strings.Compare(a.Path, b.Path) })
	for _, file := range files {
		if err := p.checkOnce(file.Path, p.checkChangeable); err != nil {
			return fmt.Errorf("the write would change %s, but %w", file.Path, err)
		}
	}
	for _, path := range newFiles {
		if err := p.checkOnce(path, checkNew); err != nil {
			return fmt.Errorf("the write would add %s, but %w", path, err)
		}
	}
	return nil
}

func (p *planner) checkOnce(path string, check func(string) error) error {
	if _, isKnown := p.checked[path]; !isKnown {
		if p.checked[path] = check(path); p.Excluded != nil && p.Excluded(path) {
			p.checked[path] = errors.New("it is excluded")
		}
	}
	return p.checked[path]
}

// checkChangeable refuses a file that modules share through a link, since the change may not fit them all.
func (p *planner) checkChangeable(path string) error {
	if info, err := os.Lstat(path); err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return errors.New("it is a link")
	}
	target, err := realPath(path)
	if err != nil {
		return err
	}
	if link := p.links.to(target); link != "" {
		return fmt.Errorf("%s is a link to it", relative(link))
	}
	return checkReplaceable(target)
}
