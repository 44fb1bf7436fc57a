package objfile

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// ImageKind is the form of a piece of device code.
type ImageKind uint16

// The kinds, by their numbers in a fat binary.
const (
	PTX   ImageKind = 1
	Cubin ImageKind = 2
	LTO   ImageKind = 8
)

// Image is device code for one architecture. NVIDIA does not document the container; the tests
// compare this reading with cuobjdump's.
type Image struct {
	Kind         ImageKind
	Arch         string // such as "90" or "90a"
	Major, Minor int    // the version of the image's format
}

const (
	fatbinMagic      = 0xBA55ED50
	fatbinHeaderSize = 16
	imageHeaderSize  = 48
)

// Images lists the device code in an object.
func (l Location) Images() (images []Image, err error) {
	err = l.withELF(func(file *elf.File) error {
		for _, section := range file.Sections {
			holdsDeviceCode := section.Name == fatbinSection || section.Name == relocatableSection
			if !holdsDeviceCode || section.Type == elf.SHT_NOBITS || section.ReaderAt == nil {
				continue
			}
			found, err := parseFatbins(io.NewSectionReader(section, 0, int64(section.FileSize)))
			if err != nil {
				return err
			}
			images = append(images, found...)
		}
		return nil
	})
	return images, err
}

// parseFatbins reads fat binaries that lie end to end, as they do after a partial link.
func parseFatbins(r *io.SectionReader) (images []Image, err error) {
	damaged := fmt.Errorf("the fat binary is %w", ErrDamaged)
	little := binary.LittleEndian
	for offset := int64(0); offset+fatbinHeaderSize <= r.Size(); {
		header, ok := readAt(r, offset, fatbinHeaderSize)
		if ok && little.Uint64(header) == 0 { // padding
			offset += 8
			continue
		}
		if !ok || little.Uint32(header) != fatbinMagic || little.Uint16(header[6:]) < fatbinHeaderSize ||
			little.Uint64(header[8:]) > uint64(r.Size()-offset) {
			return nil, damaged
		}
		offset += int64(little.Uint16(header[6:]))
		for end := offset + int64(little.Uint64(header[8:])); offset < end; {
			entry, ok := readAt(r, offset, imageHeaderSize)
			if !ok || little.Uint32(entry[4:]) < imageHeaderSize || little.Uint64(entry[8:]) > uint64(end-offset) {
				return nil, damaged
			}
			images = append(images, parseImage(entry))
			offset += int64(little.Uint32(entry[4:])) + int64(little.Uint64(entry[8:]))
		}
	}
	return images, nil
}

func parseImage(entry []byte) Image {
	little := binary.LittleEndian
	image := Image{
		Kind:  ImageKind(little.Uint16(entry)),
		Minor: int(little.Uint16(entry[24:])),
		Major: int(little.Uint16(entry[26:])),
		Arch:  fmt.Sprint(little.Uint32(entry[28:])),
	}
	switch flags := little.Uint64(entry[40:]); {
	case flags&0x100000 != 0:
		image.Arch += "a"
	case flags&0x200000 != 0:
		image.Arch += "f"
	}
	return image
}

// Release is what device code says about the CUDA release that made it. Zero means unknown.
type Release struct {
	MinMajor, MaxMajor int
	Minor              int // known only if the major is
}

// ReleaseOf judges by format versions. Each release has its own PTX version: 8.0 came with CUDA
// 12.0, and 9.0 with 13.0. Cubins for older GPUs changed from 1.7 to 1.8 in CUDA 13.
func ReleaseOf(images []Image) (release Release) {
	for _, image := range images {
		switch {
		case image.Kind == PTX && image.Major == 8 && image.Minor >= 7:
			return Release{12, 12, image.Minor + 1} // there was no CUDA 12.7
		case image.Kind == PTX && image.Major >= 7:
			return Release{image.Major + 4, image.Major + 4, image.Minor}
		case image.Kind == Cubin && image.Minor <= 7, image.Kind == LTO && image.Minor <= 64:
			release.MaxMajor = 12
		case image.Kind == Cubin && ArchNumber(image.Arch) < 100, image.Kind == LTO:
			release.MinMajor = 13
		}
	}
	return release
}

// Allows reports whether the code can be of that CUDA major. An unknown major is allowed.
func (r Release) Allows(major int) bool {
	return major == 0 || (major >= r.MinMajor && (r.MaxMajor == 0 || major <= r.MaxMajor))
}

func (r Release) String() string {
	switch {
	case r.MinMajor == r.MaxMajor:
		return fmt.Sprintf("CUDA %d", r.MinMajor)
	case r.MaxMajor == 0:
		return fmt.Sprintf("CUDA %d or newer", r.MinMajor)
	}
	return fmt.Sprintf("CUDA %d or older", r.MaxMajor)
}

// ArchNumber is the number in an architecture's name: 90 for "90a", "sm_90" or "compute_90".
func ArchNumber(arch string) int {
	number, _ := strconv.Atoi(strings.TrimFunc(arch, func(r rune) bool { return r < '0' || r > '9' }))
	return number
}
