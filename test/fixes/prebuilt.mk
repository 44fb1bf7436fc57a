# The files that several cases take ready-made, because nvcc takes most of their time.
VPATH = $(CASES)/src
NVCC = nvcc -arch=sm_90

main.o driver.o runtime.o: %.o: %.c
	gcc -fPIC -I$(CUDA)/include -c $< -o $@
kernel.o: kernel.cu
	$(NVCC) -Xcompiler -fPIC -c $< -o $@
fixed_address.o: kernel.cu
	$(NVCC) -Xcompiler -fno-pie -c $< -o $@
caller.o callee.o nested.o: %.o: %.cu
	$(NVCC) -Xcompiler -fPIC -dc $< -o $@
nested_link.o: nested.o
	$(NVCC) -Xcompiler -fPIC -dlink $< -o $@
libkernel.a: kernel.o
	ar rcs $@ $^
librelocatable.a: caller.o callee.o
	ar rcs $@ $^
