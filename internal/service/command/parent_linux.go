package command

import "syscall"

// dieWithParent covers the ends that leave us no time to stop the program, such as SIGKILL.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
