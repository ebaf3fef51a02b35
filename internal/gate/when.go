package gate

import (
	"terraform-provider-readiness/internal/config"
	"terraform-provider-readiness/internal/message"
)

const (
	skipDrainAdvice = "READINESS_SKIP_DRAIN=true skips every wait on destroy."
	resumeAdvice    = "Nothing that the gate depends on was destroyed, and a second destroy resumes."
)

var waitSkipped = message.Warning{Summary: "The wait on destroy was skipped",
	Detail: "${provider.skip_drain} or READINESS_SKIP_DRAIN is set, so what this gate waits for may not have happened yet."}

// When is the argument that moves a gate's wait from create to destroy.
type When struct{ value config.Value[Lifecycle] }

func (w *When) argument() config.Argument {
	return config.String(&w.value, "when", config.KeyOf(map[string]Lifecycle{"create": WaitsOnCreate, "destroy": WaitsOnDestroy}),
		"`create` (the default) or `destroy`. With `destroy`, create and update make no request, and destroy waits "+
			"for up to `timeouts.delete`.").
		Changing(config.UpdateOnly).ResourceOnly()
}

func (w *When) lifecycle() Lifecycle {
	if w.value.IsUnknown() || w.value.IsInvalid() {
		return Undecided
	}
	return w.value.Or(WaitsOnCreate)
}

// OnDestroy says that the gate is known to wait on destroy.
func (w *When) OnDestroy() bool { return w.lifecycle() == WaitsOnDestroy }

// Refuse reports an argument that a wait on destroy cannot use. An unknown one may yet be null, and is checked again once it is known.
func (w *When) Refuse(argument config.Node, advice string) {
	if w.OnDestroy() && argument.IsKnown() && !argument.IsEmpty() {
		argument.Errorf(`it cannot be used with when = "destroy". %s`, advice)
	}
}

// RefuseWriteOnly is Refuse for each of the arguments that is write-only.
func (w *When) RefuseWriteOnly(arguments []config.Argument, advice string) {
	for _, argument := range arguments {
		if argument.IsWriteOnly {
			w.Refuse(argument.Node(), "A destroy sees only state, where a write-only value is never saved. "+advice)
		}
	}
}
