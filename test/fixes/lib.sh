# shellcheck shell=bash
# What the cases of permanent fixes may use, besides ../cases/lib.sh. $ADVICE is the text that the rule
# prints, and $SHARED is a folder that all cases share.

export CUDA_HOME=$CUDA
# The headers of C++17 would add a third to every compile.
export NVCC_PREPEND_FLAGS=-std=c++14

# judge FUNCTION: the function shows a project failing and follows the advice. The project must then work.
judge() {
  "$1"
  [[ ${has_failed:-} ]] || { echo "$1 never shows the fault"; return 1; }
  [[ ${has_followed:-} ]] || { echo "$1 takes nothing from: $ADVICE"; return 1; }
  build
  check
}

# A case may define its own. Its steps are joined by &&, since set -e does not hold within fails.
check() { runs ./app .; }

build() {
  if [[ -e CMakeLists.txt ]]; then
    configure && cmake --build out -j 1
  else
    make --always-make
  fi
}

# fails REGEX: the build or its check fails with that message.
fails() {
  if { build && check; } >failure.log 2>&1; then
    echo "it works without the fix"
    return 1
  fi
  has failure.log "$1"
  has_failed=1
}

# Making a project

# shared_folder NAME: where this toolkit's files of that kind are made once.
shared_folder() { mkdir -p "$SHARED/$1$CUDA" && echo "$SHARED/$1$CUDA"; }

# prebuilt FILE...: copies files that prebuilt.mk makes.
prebuilt() {
  local folder
  folder=$(shared_folder prebuilt)
  flock "$folder" make -s -C "$folder" -f "$CASES/../fixes/prebuilt.mk" "$@"
  cp "${@/#/$folder/}" .
}

# small_kernel NAME: writes NAME.cu, which compiles faster than the samples.
small_kernel() { echo "__global__ void $1() {} int $1_calls; int call_$1() { return $1_calls++; }" >"$1.cu"; }

# recipe COMMAND...: a makefile with one rule.
recipe() { { echo 'app:'; printf '\t%s\n' "$@"; } >Makefile; }

# project LANGUAGES LINE...: a CMake project that puts its results in the working folder.
project() {
  printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' "project(app $1)" \
    "set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $PWD)" "set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $PWD)" "${@:2}" >CMakeLists.txt
}

# program LANGUAGES SOURCES LIBRARIES [LINE...]: a project with the target app, which has main.o too.
program() {
  prebuilt main.o
  project "$1" "add_executable(app main.o $2)" "set_target_properties(app PROPERTIES LINKER_LANGUAGE ${1%% *})" \
    "target_link_libraries(app PRIVATE $3)" "${@:4}"
}

# nvcc_program SOURCES LIBRARIES [LINE...]: the same, linked by nvcc. CMake does that only when a project asks.
nvcc_program() {
  program 'CUDA CXX' "$1" "$2" 'set(CMAKE_SKIP_RPATH ON)' "${@:3}" \
    'set(CMAKE_CUDA_LINK_EXECUTABLE "<CMAKE_CUDA_COMPILER> -arch=sm_90 <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")'
}

# configure: starts from a shared detection of the compilers, which takes longer than any of these builds.
configure() {
  local detected
  if [[ ! -e out ]]; then
    detected=$(shared_folder detected)
    flock "$detected" bash -ec "$(declare -f detect_compilers); detect_compilers \"\$1\"" bash "$detected" || return
    mkdir -p out/CMakeFiles
    cp -R "$detected"/out/CMakeFiles/[0-9]* out/CMakeFiles
    # A project without the CUDA language must not know of an nvcc. The cache allows no comment without its entry.
    sed -e "s|$detected|$PWD|" -e '/^CMAKE_CUDA_COMPILER:/d' -e '\|^//|d' "$detected/out/CMakeCache.txt" >out/CMakeCache.txt
  fi
  cmake -B out
}

detect_compilers() {
  cd "$1" || return
  [[ ! -e out/build.ninja ]] || return 0
  printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(app C CXX CUDA)' 'find_package(Threads)' >CMakeLists.txt
  cmake -B out -G Ninja -DCMAKE_CUDA_ARCHITECTURES=90
}

# Following the advice

build_file() { if [[ -e CMakeLists.txt ]]; then echo CMakeLists.txt; else echo Makefile; fi; }

# advised WORDS: the rule prints these words. What follows in the case does as they say.
advised() {
  [[ $ADVICE == *"$1"* ]] || { echo "the rule does not say '$1', but: $ADVICE"; return 1; }
  has_followed=1
}

# printed_command NAME [PLACEHOLDER=VALUE...]: the CMake command of that name in the advice.
printed_command() {
  local text pair
  text=$(grep -Eo "\\b$1\\([^)]+\\)" <<<"$ADVICE") || { echo "the rule prints no $1(), but: $ADVICE" >&2; return 1; }
  for pair in "${@:2}"; do text=$(sed -E "s|\\b${pair%%=*}\\b|${pair#*=}|g" <<<"$text"); done
  echo "$text"
}

# apply NAME [PLACEHOLDER=VALUE...]: appends that command to the project.
apply() {
  printed_command "$@" >>CMakeLists.txt
  has_followed=1
}

# apply_first NAME [PLACEHOLDER=VALUE...]: puts that command right after project().
apply_first() {
  printed_command "$@" >first.cmake
  sed -i '/^project(/r first.cmake' CMakeLists.txt
  has_followed=1
}

# add VARIABLE WORDS: adds words of the advice to a variable of the makefile.
add() { advised "$2"; append "$1 += $2"; }

# replace OLD WORDS: puts words of the advice in the place of some text of the build file.
replace() { advised "$2"; edit "$1" "$2"; }

# append LINE..., edit OLD NEW: the edits for advice that is only prose.
append() { printf '%s\n' "$@" >>"$(build_file)"; }
edit() {
  local file text
  file=$(build_file)
  text=$(<"$file")
  [[ $text == *"$1"* ]] || { echo "$file lacks $1"; return 1; }
  printf '%s\n' "${text//"$1"/"$2"}" >"$file"
}
