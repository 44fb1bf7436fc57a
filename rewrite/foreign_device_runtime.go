package rewrite

import (
	"fmt"
	"path/filepath"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var foreignDeviceRuntime = Rule{
	Name:     "foreign-device-runtime",
	Summary:  "Makes nvlink take its own toolkit's libcudadevrt when a -L folder offers another's. Other libraries still come from that folder.",
	Symptoms: []string{"nvlink fatal   : Input file 'libcudadevrt.a:cuda_device_runtime.o' newer than toolkit"},
	CMake:    "take the other toolkit out of link_directories, and link its libraries by their full paths",
	Make:     "put this nvcc's own library folder first among the -L options",
	looks:    AfterFailure,
	scope:    nvccLinks,
	check:    checkForeignDeviceRuntime,
}

func checkForeignDeviceRuntime(p *pass) []Finding {
	if !p.nvlinkFailed() || !p.said("libcudadevrt") || p.nvccToolkit() == nil || p.nvccToolkit().Library(toolchain.DeviceRuntime) == nil {
		return nil
	}
	toolkit := p.nvccToolkit()
	own := toolkit.Library(toolchain.DeviceRuntime).Path
	for _, in := range p.link().Inputs {
		if in.Name() != toolchain.DeviceRuntime || in.Path == "" || fspath.SameFile(in.Path, own) {
			continue
		}
		f := repair(fmt.Sprintf("%s is of another toolkit, and this nvlink reads only that of CUDA %s", in.Path, toolkit.Version))
		if dirs := p.cmd.With(command.LibraryDir); in.Library != "" && len(dirs) > 0 {
			// A private folder puts nvcc's own runtimes first, and nothing else.
			dir := p.scratch("lib")
			for _, name := range []string{toolchain.DeviceRuntime, toolchain.StaticRuntime} {
				if library := toolkit.Library(name); library != nil {
					f.work = append(f.work, Symlink{filepath.Join(dir, filepath.Base(library.Path)), library.Path})
				}
			}
			f.edits = []command.Edit{command.Before(dirs[0], command.Dir(dir))}
		} else if in.Arg != nil {
			f.edits = []command.Edit{command.Replace(in.Arg, command.File(own))}
		}
		return one(f)
	}
	return nil
}
