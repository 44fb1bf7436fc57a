package toolchain

import "github.com/linkshim/linkshim/internal/dotted"

// driverBranches gives the driver that came with each release, from NVIDIA's release notes.
var driverBranches = [...]struct{ major, minor, driver int }{
	{9, 0, 384}, {10, 0, 410}, {10, 1, 418}, {10, 2, 440},
	{11, 0, 450}, {11, 1, 455}, {11, 2, 460}, {11, 3, 465}, {11, 4, 470}, {11, 5, 495}, {11, 6, 510}, {11, 7, 515}, {11, 8, 520},
	{12, 0, 525}, {12, 1, 530}, {12, 2, 535}, {12, 3, 545}, {12, 4, 550}, {12, 5, 555}, {12, 6, 560}, {12, 8, 570}, {12, 9, 575},
	{13, 0, 580}, {13, 1, 590}, {13, 2, 595},
}

// DriverFor returns the oldest driver that runs a release's code, or 0 if that is not known. From
// CUDA 11, machine code needs only the driver of its major, and PTX that of its own release.
func DriverFor(release dotted.Version, isPTX bool) (driver int) {
	minor := 0
	if len(release) > 1 && (isPTX || release.Major() < 11) {
		minor = release[1]
	}
	for _, branch := range &driverBranches {
		if branch.major == release.Major() && branch.minor <= minor {
			driver = branch.driver
		}
	}
	return driver
}
