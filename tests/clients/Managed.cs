// Calls "cufft" through P/Invoke: the old and new plan calls, Many64, and a work area of its own.
using System;
using System.Runtime.InteropServices;

static class Managed {
#if WINDOWS
    const string Library = "cufft64_11";
#else
    const string Library = "cufft";
#endif
    const int C2C = 0x29, Forward = -1, Length = 1009, Batch = 3;

    [DllImport(Library)] static extern int cufftPlan1d(out int plan, int nx, int type, int batch);
    [DllImport(Library)] static extern int cufftCreate(out int plan);
    [DllImport(Library)] static extern int cufftDestroy(int plan);
    [DllImport(Library)] static extern int cufftSetCompatibilityMode(int plan, int mode);
    [DllImport(Library)] static extern int cufftSetAutoAllocation(int plan, int on);
    [DllImport(Library)] static extern int cufftSetWorkArea(int plan, IntPtr area);
    [DllImport(Library)] static extern int cufftSetPlanPropertyInt64(int plan, int property, long value);
    [DllImport(Library)]
    static extern int cufftMakePlanMany(int plan, int rank, int[] n, int[] inembed, int istride,
        int idist, int[] onembed, int ostride, int odist, int type, int batch, out IntPtr size);
    [DllImport(Library)]
    static extern int cufftMakePlanMany64(int plan, int rank, long[] n, long[] inembed, long istride,
        long idist, long[] onembed, long ostride, long odist, int type, long batch, out IntPtr size);
    // ManagedCuda declares this rank as 64 bits.
    [DllImport(Library)]
    static extern int cufftGetSizeMany64(int plan, long rank, long[] n, long[] inembed, long istride,
        long idist, long[] onembed, long ostride, long odist, int type, long batch, out IntPtr size);
    [DllImport(Library)]
    static extern int cufftExecC2C(int plan, float[] input, [Out] float[] output, int direction);

    static void Check(int result) {
        if (result != 0)
            throw new InvalidOperationException("cufftResult " + result);
    }

    // Row b is an impulse at b + 1, so its spectrum turns b + 1 times.
    static void TryAndDestroy(int plan) {
        float[] input = new float[2 * Length * Batch], output = new float[2 * Length * Batch];
        for (int b = 0; b < Batch; b++)
            input[2 * (b * Length + b + 1)] = 1;
        Check(cufftExecC2C(plan, input, output, Forward));
        for (int i = 0; i < Length * Batch; i++) {
            double angle = -2 * Math.PI * (i / Length + 1) * (i % Length) / Length;
            double error = Math.Abs(output[2 * i] - Math.Cos(angle)) +
                           Math.Abs(output[2 * i + 1] - Math.Sin(angle));
            if (!(error < 1e-5))
                throw new InvalidOperationException("element " + i + " is wrong");
        }
        Check(cufftDestroy(plan));
    }

    static void Main() {
        int plan;
        IntPtr size, foretold;
        Check(cufftPlan1d(out plan, Length, C2C, Batch));
        Check(cufftSetCompatibilityMode(plan, 1));
        TryAndDestroy(plan);

        Check(cufftCreate(out plan));
        Check(cufftSetPlanPropertyInt64(plan, 1, 1));
        Check(cufftMakePlanMany(plan, 1, new[] {Length}, null, 1, 0, null, 1, 0, C2C, Batch, out size));
        TryAndDestroy(plan);

        long[] n = {Length};
        Check(cufftCreate(out plan));
        Check(cufftSetAutoAllocation(plan, 0));
        Check(cufftGetSizeMany64(plan, 1, n, n, 1, Length, n, 1, Length, C2C, Batch, out foretold));
        Check(cufftMakePlanMany64(plan, 1, n, n, 1, Length, n, 1, Length, C2C, Batch, out size));
        if ((long)size > (long)foretold)
            throw new InvalidOperationException("the size that was foretold is too small");
        IntPtr area = Marshal.AllocHGlobal(size);
        Check(cufftSetWorkArea(plan, area));
        TryAndDestroy(plan);
        Marshal.FreeHGlobal(area);
        Console.WriteLine("passed");
    }
}
