% Octave's transforms against products with the DFT's matrix.
1;

function y = direct(x, sign)
  k = 0:rows(x) - 1;
  y = exp(sign * 2i * pi * mod(k' * k, rows(x)) / rows(x)) * double(x);
end

function check(found, expected)
  assert(norm(double(found(:)) - expected(:)) < 20 * eps(class(found)) * norm(expected(:)));
end

fftw("threads", 2);
fftw("planner", "measure");
for precision = {"double", "single"}
  for n = [8, 97, 360]
    re = randn(n, 6, precision{1});
    for signal = {re, re + 1i * randn(n, 6)}
      x = signal{1};
      check(fft(x), direct(x, -1));
      check(ifft(x), direct(x, 1) / n);
      check(fft(x, [], 2), direct(x.', -1).');
      check(fft2(x), direct(direct(x, -1).', -1).');
      check(ifftn(fftn(reshape(x, n, 2, 3))), double(x));
    end
  end
end
check(fftconv([1, 2, 3], [1, -1]), [1, 1, 1, -3]);
fftw("dwisdom", fftw("dwisdom"));
