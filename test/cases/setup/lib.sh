# shellcheck shell=bash
# What the cases of this folder share. Their build starts one command by "typed", as a user would.

with_shim() { prefix="linkshim ${way:-run} --" build; }
typed() { ${prefix:-} "$@"; }

# without_toolkit: the toolkit is installed, and only conda's list of environments leads to it.
without_toolkit() {
  PATH=${PATH//$CUDA\/bin:/}
  echo "$CUDA" | install -D -m 644 /dev/stdin "$HOME/.conda/environments.txt"
}

# cmake_project LINE...: a C program, after these lines.
cmake_project() {
  echo 'int main(void) { return 0; }' >main.c
  printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(demo C)' 'add_executable(app main.c)' "$@" >CMakeLists.txt
}

# torch_extension: a package with one kernel, which includes nothing of PyTorch's and so compiles at once.
torch_extension() {
  mkdir venv
  ln -s "$(toolchain pytorch)"/bin/{python,python3,ninja} venv/
  echo '__global__ void one(int* p) { *p = 1; }' >one.cu
  printf '%s\n' 'from setuptools import setup' 'from torch.utils.cpp_extension import BuildExtension, CUDAExtension' \
    'setup(name="ext", ext_modules=[CUDAExtension("ext", ["one.cu"])], cmdclass={"build_ext": BuildExtension})' >setup.py
}

pip_install() { PATH=$PWD/venv:$PATH CUDA_VISIBLE_DEVICES='' typed python -m pip install --no-index --no-deps --target out . "$@"; }

# bare_toolkit: env/ is a conda environment with nvcc and the runtime's library, and no headers.
bare_toolkit() {
  mkdir -p env/targets/x86_64-linux/lib env/conda-meta
  cp -rs "$CUDA/bin" "$CUDA/nvvm" env/
  cp --remove-destination "$CUDA/bin/nvcc" env/bin/
  cp -L "$CUDA"/lib64/libcudart.so.?? env/targets/x86_64-linux/lib/
  echo '__global__ void one(int* p) { *p = 1; }' >one.cu
}
