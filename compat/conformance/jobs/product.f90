! A product through the Fortran interface, beside the compiler's own.
program product
  implicit none
  double precision :: a(150, 90), b(70, 90), c(150, 70)
  call random_number(a)
  call random_number(b)
  call dgemm('N', 'Transposed', 150, 70, 90, 1d0, a, 150, b, 70, 0d0, c, 150)
  print '(a, es10.2)', 'error ', maxval(abs(c - matmul(a, transpose(b))))
end program
