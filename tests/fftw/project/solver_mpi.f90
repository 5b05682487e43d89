! The transform of an impulse at (2, 2), left transposed.
program solver
  use, intrinsic :: iso_c_binding
  use mpi
  implicit none
  include 'fftw3-mpi.f03'
  integer(C_INTPTR_T), parameter :: nx = 6, ny = 5
  real(C_DOUBLE), parameter :: turn = 8 * atan(1d0)
  integer(C_INTPTR_T) :: room, local_ny, y_start, local_nx, x_start, i, j
  complex(C_DOUBLE_COMPLEX), pointer :: in(:, :), out(:, :)
  type(C_PTR) :: memory, plan
  integer :: status

  call MPI_Init(status)
  call fftw_mpi_init()
  room = fftw_mpi_local_size_2d_transposed(ny, nx, MPI_COMM_WORLD, local_ny, y_start, &
                                           local_nx, x_start)
  memory = fftw_alloc_complex(int(room, C_SIZE_T))
  call c_f_pointer(memory, in, [nx, local_ny])
  call c_f_pointer(memory, out, [ny, local_nx])
  plan = fftw_mpi_plan_dft_2d(ny, nx, in, out, MPI_COMM_WORLD, FFTW_FORWARD, &
                              ior(FFTW_MEASURE, FFTW_MPI_TRANSPOSED_OUT))
  in = 0
  if (y_start == 0) in(2, 2) = 1
  call fftw_mpi_execute_dft(plan, in, out)
  do i = 1, local_nx
    do j = 1, ny
      if (abs(out(j, i) - exp((0, -1) * turn * ((x_start + i - 1d0) / nx + (j - 1d0) / ny))) &
          > 1e-14) error stop
    end do
  end do
  call fftw_print_plan(plan)
  call fftw_destroy_plan(plan)
  call MPI_Finalize(status)
end program
