# Training under mpirun needs a library of its own, built where Open MPI is installed. `make MPI=` goes without.

MPI ?= $(shell pkg-config --exists ompi-c 2> /dev/null && echo ompi-c)
MPI_LIBRARY = $(if $(MPI),$(BUILD)/libtsg-mpi.so)
MPI_INCLUDES = $(if $(MPI),$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(MPI))))

$(BUILD)/obj/apps/mpi/%.o tidy/apps/mpi/%: INCLUDES_apps += $(MPI_INCLUDES)
$(BUILD)/libtsg-mpi.so: $(call objects,apps/mpi)
	$(LINK) -shared $^ $(shell pkg-config --libs $(MPI)) -o $@
