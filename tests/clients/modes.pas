{ Uses the calls of cuFFT 4 and its compatibility modes, as Pascal programs of that time did: each
  result is one byte, and "no plan" is $FFFFFFFF. Free Pascal traps floating-point faults. }
program modes;
{$mode objfpc}
{$linklib c}
uses dynlibs;

const
  R2C = $2a; C2R = $2c; NoPlan = $FFFFFFFF; InvalidValue = 4;
  N = 10; Batch = 3; Half = N div 2 + 1;

var
  Plan1d: function(out plan: Cardinal; nx, kind, count: Longint): Byte; cdecl;
  SetCompatibilityMode: function(plan: Cardinal; mode: Longint): Byte; cdecl;
  SetStream: function(plan: Cardinal; stream: Pointer): Byte; cdecl;
  ExecR2C, ExecC2R: function(plan: Cardinal; input, output: Pointer): Byte; cdecl;
  Destroy: function(plan: Cardinal): Byte; cdecl;

procedure Require(condition: Boolean; const what: string);
begin
  if not condition then
  begin
    WriteLn('failed: ', what);
    Halt(1);
  end;
end;

{ Row b is a cosine of frequency b + 1. Only odd modes pad the real rows. }
function Sample(b, i: Integer): Double;
begin
  Result := Cos(2 * Pi * (b + 1) * i / N);
end;

procedure TryMode(mode: Integer);
var
  data: array[0..2 * Half * Batch - 1] of Single;
  forward, inverse: Cardinal;
  pitch, b, i: Integer;
begin
  pitch := N + 2 * (mode mod 2);
  for b := 0 to Batch - 1 do
    for i := 0 to N - 1 do
      data[b * pitch + i] := Sample(b, i);
  Require(Plan1d(forward, N, R2C, Batch) + Plan1d(inverse, N, C2R, Batch) = 0, 'planning');
  Require(SetCompatibilityMode(forward, mode) + SetCompatibilityMode(inverse, mode) = 0, 'the mode');
  Require(SetCompatibilityMode(forward, 4) = InvalidValue, 'an unknown mode');
  Require(SetStream(forward, nil) + ExecR2C(forward, @data, @data) = 0, 'R2C');
  for b := 0 to Batch - 1 do
    for i := 0 to Half - 1 do
      Require(Abs(data[2 * (b * Half + i)] - Ord(i = b + 1) * N / 2) < 1e-4, 'the spectrum');
  Require(ExecC2R(inverse, @data, @data) = 0, 'C2R');
  for b := 0 to Batch - 1 do
    for i := 0 to N - 1 do
      Require(Abs(data[b * pitch + i] - N * Sample(b, i)) < 1e-4, 'the round trip');
  Require(Destroy(forward) + Destroy(inverse) = 0, 'destroying');
end;

var
  cufft: TLibHandle;
  mode: Integer;
begin
  cufft := LoadLibrary('libcufft.so.10');
  Require(cufft <> NilHandle, 'loading');
  Pointer(Plan1d) := GetProcAddress(cufft, 'cufftPlan1d');
  Pointer(SetCompatibilityMode) := GetProcAddress(cufft, 'cufftSetCompatibilityMode');
  Pointer(SetStream) := GetProcAddress(cufft, 'cufftSetStream');
  Pointer(ExecR2C) := GetProcAddress(cufft, 'cufftExecR2C');
  Pointer(ExecC2R) := GetProcAddress(cufft, 'cufftExecC2R');
  Pointer(Destroy) := GetProcAddress(cufft, 'cufftDestroy');
  Require(SetStream(NoPlan, nil) = 1, 'no plan');
  for mode := 0 to 3 do
    TryMode(mode);
  WriteLn('passed');
end.
