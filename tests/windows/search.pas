{ Uses cuFFT as the Pascal binding of CUDA 4's time does. It tries the old names in order, logs what
  it loads and each result, takes results as one byte and streams as 32 bits, and frees the DLL. }
program search;
{$mode objfpc}{$H+}
uses dynlibs;

const
  Prefix = {$ifdef cpu64} 'cufft64' {$else} 'cufft32' {$endif};
  Names: array[0..9] of string = (Prefix + '_42_9', Prefix + '_41_28', Prefix + '_40_10',
    Prefix + '_32_16', Prefix + '_31_4', Prefix + '_30_14', Prefix + '_30_9', Prefix + '_30_8',
    Prefix, 'cufft');
  R2C = $2a; C2R = $2c; N = 256; Half = N div 2 + 1;

var
  Plan2d: function(out plan: Cardinal; nx, ny, kind: Longint): Byte; stdcall;
  SetCompatibilityMode: function(plan: Cardinal; mode: Longint): Byte; stdcall;
  SetStream: function(plan: Cardinal; stream: Longint): Byte; stdcall;
  ExecR2C, ExecC2R: function(plan: Cardinal; input, output: Pointer): Byte; stdcall;
  Destroy: function(plan: Cardinal): Byte; stdcall;
  cufft: TLibHandle;
  image: array[0..N * N - 1] of Single;
  spectrum: array of Single;

procedure Require(condition: Boolean; const what: string);
begin
  if not condition then
  begin
    WriteLn('failed: ', what);
    Halt(1);
  end;
end;

procedure Log(const call: string; status: Byte);
begin
  WriteLn(call, ' = ', status);
  Require(status = 0, call);
end;

procedure Load;
var
  name: string;
begin
  for name in Names do
  begin
    cufft := LoadLibrary(name + '.dll');
    if cufft <> NilHandle then Break;
  end;
  Require(cufft <> NilHandle, 'loading');
  WriteLn('loaded ', name);
  Pointer(Plan2d) := GetProcAddress(cufft, 'cufftPlan2d');
  Pointer(SetCompatibilityMode) := GetProcAddress(cufft, 'cufftSetCompatibilityMode');
  Pointer(SetStream) := GetProcAddress(cufft, 'cufftSetStream');
  Pointer(ExecR2C) := GetProcAddress(cufft, 'cufftExecR2C');
  Pointer(ExecC2R) := GetProcAddress(cufft, 'cufftExecC2R');
  Pointer(Destroy) := GetProcAddress(cufft, 'cufftDestroy');
end;

function Wave(i: Integer): Double;
begin
  Result := Cos(2 * Pi * (3 * (i div N) + 5 * (i mod N)) / N);
end;

procedure Transform;
var
  forward, inverse: Cardinal;
  i: Integer;
begin
  SetLength(spectrum, 2 * N * Half);
  for i := 0 to High(image) do
    image[i] := Wave(i);
  Log('cufftPlan2d', Plan2d(forward, N, N, R2C));
  Log('cufftPlan2d', Plan2d(inverse, N, N, C2R));
  Log('cufftSetCompatibilityMode', SetCompatibilityMode(forward, 1));
  Log('cufftSetStream', SetStream(forward, 0));
  Log('cufftExecR2C', ExecR2C(forward, @image, @spectrum[0]));
  for i := 0 to High(spectrum) do
    Require(Abs(spectrum[i] - Ord(i = 2 * (3 * Half + 5)) * N * N / 2) < 0.1, 'the spectrum');
  Log('cufftExecC2R', ExecC2R(inverse, @spectrum[0], @image));
  for i := 0 to High(image) do
    Require(Abs(image[i] / (N * N) - Wave(i)) < 1e-5, 'the round trip');
  Log('cufftDestroy', Destroy(forward));
  Log('cufftDestroy', Destroy(inverse));
end;

var
  round: Integer;
begin
  for round := 1 to 2 do
  begin
    Load;
    Transform;
    Require(FreeLibrary(cufft), 'freeing');
  end;
  WriteLn('passed');
end.
