package objfile

import (
	"debug/elf"

	"github.com/linkshim/linkshim/internal/gpu"
)

// LinkedCodes lists each image of a file that may hold a kernel, and that awaits no device link.
func LinkedCodes(at Location) (codes []gpu.Code) {
	images, _ := at.Images()
	_ = at.withELF(func(file *elf.File) error {
		section := file.Section(fatbinSection)
		for _, image := range images {
			offset := uint64(image.payload.Offset - at.Offset)
			if section != nil && offset >= section.Offset && offset < section.Offset+section.FileSize && image.MayHaveKernel() {
				codes = append(codes, image.Code())
			}
		}
		return nil
	})
	return codes
}
