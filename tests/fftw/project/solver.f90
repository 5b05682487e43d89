! A real transform of 6 x 4 points whose first is 1, through both of Fortran's interfaces.
program solver
  use, intrinsic :: iso_c_binding
  implicit none
  include 'fftw3.f03'
  real(C_DOUBLE) :: x(6, 4)
  complex(C_DOUBLE_COMPLEX) :: y(4, 4)
  type(C_PTR) :: plan, copy

  plan = fftw_plan_dft_r2c_2d(4, 6, x, y, flags=FFTW_ESTIMATE)
  copy = fftw_copy_plan(plan)
  call fftw_destroy_plan(plan)
  x = 0
  x(1, 1) = 1
  call fftw_execute_dft_r2c(copy, x, y)
  call fftw_print_plan(copy)
  call fftw_destroy_plan(copy)
  if (any(abs(y - 1) > 1e-14)) error stop
  call in_the_old_way(x, y)
end program

subroutine in_the_old_way(x, y)
  implicit none
  include 'fftw3.f'
  double precision :: x(6, 4)
  complex(kind(x)) :: y(4, 4)
  integer(8) :: plan, copy

  call dfftw_plan_dft_c2r_2d(plan, 6, 4, y, x, FFTW_ESTIMATE)
  call dfftw_copy_plan(copy, plan)
  call dfftw_destroy_plan(plan)
  call dfftw_execute_dft_c2r(copy, y, x)
  call dfftw_destroy_plan(copy)
  if (abs(x(1, 1) - 24) > 1e-13 .or. sum(abs(x)) > 24 + 1e-12) error stop
end subroutine
